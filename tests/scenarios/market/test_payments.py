"""Paying for orders and trips: by hand, and through stand-ins for VNPay and Stripe."""
import functools
import subprocess

import psycopg2
import pytest
import stripe as stripe_library

from harness.market import await_order, remaining
from harness.privacy import age, erase
from harness.providers import each_provider
from harness.rides import ride_in
from harness.shop import PAGES, PRICE, Purchase, act, days_of, moves, statement_of
from harness.stack import BIN
from harness.waiting import at_once, eventually


def test_an_operator_marks_an_order_paid_once(shop):
    bought = Purchase(shop)
    payment, spare = bought.begin("manual"), bought.begin("manual")
    assert act(bought.rider, payment, "confirm").status == 403
    assert bought.status() == "held"
    receipt = {"body": {"reference": "till 4"}, "key": "k"}
    paid = act(shop.operator, payment, "confirm", **receipt).expect(200)
    assert (paid["status"], paid["reference"], bought.status()) == ("paid", "till 4", "paid")
    assert act(shop.operator, payment, "confirm", **receipt).json == paid
    for reply in (act(shop.operator, spare, "confirm"), bought.attempt("manual")):
        assert reply.refusal == (409, "already_paid")
    assert moves(shop, payment) == [("manual", "orders", PRICE)]


def test_a_driver_takes_cash_for_a_completed_trip(shop):
    rider, driver, trip = ride_in(shop, shop.operator.new_town(), "in_progress")
    body = {"trip_id": trip["id"]}
    assert driver.post("/v1/payments", body).refusal == (409, "nothing_due")
    fare = driver.act(trip, "complete").expect(200)["fare"]["amount"]
    assert driver.post("/v1/payments", {**body, "provider": "stripe"}).status == 422
    payment = driver.post("/v1/payments", body).expect(201)
    for stranger in (shop.driver(), shop.rider()):
        assert stranger.post("/v1/payments", body).status == 404
    assert act(shop.driver(), payment, "confirm").status == 404
    act(driver, payment, "confirm").expect(200)
    assert rider.get(f"/v1/payments/{payment['id']}").json["status"] == "paid"
    act(shop.operator, payment, "refund").expect(200)
    assert moves(shop, payment) == [("manual", "trips", fare), ("trips", "manual", fare)]


def test_a_driver_sees_that_a_fare_is_paid_by_card_and_no_more(shop, stripe):
    rider, driver, trip = ride_in(shop, shop.operator.new_town(), "completed")
    card = rider.post("/v1/payments", {"trip_id": trip["id"], "provider": "stripe"}).expect(201)
    assert driver.get("/v1/payments").json["payments"] == []
    stripe.pay(card)
    paid = rider.get(f"/v1/payments/{card['id']}").expect(200)
    assert paid["url"] and paid["reference"]
    assert driver.get("/v1/payments", trip_id=trip["id"]).json["payments"] \
        == [{**paid, "url": None, "reference": None}]
    for stranger in (shop.driver(), shop.rider()):
        assert stranger.get("/v1/payments", payer_id=rider.id).json["payments"] == []


def test_a_riders_spent_attempts_do_not_stop_the_driver_taking_cash(shop, stripe):
    rider, driver, trip = ride_in(shop, shop.operator.new_town(), "completed")
    by_card = {"trip_id": trip["id"], "provider": "stripe"}
    for _ in range(20):
        stripe.fail(rider.post("/v1/payments", by_card).expect(201))
    assert rider.post("/v1/payments", by_card).refusal == (409, "limit_reached")
    driver.post("/v1/payments", {"trip_id": trip["id"]}).expect(201)


def test_only_the_providers_that_are_set_up_are_listed(shop, stack):
    assert [each.rider().get("/v1/payments/providers").expect(200)["providers"]
            for each in (shop, stack)] == [["manual", "vnpay", "stripe"], ["manual"]]


def test_a_trip_paid_by_card_and_in_cash_at_once_is_paid_once(shop, stripe):
    rider, driver, trip = ride_in(shop, shop.operator.new_town(), "completed")
    cash = rider.post("/v1/payments", {"trip_id": trip["id"]}).expect(201)
    card = rider.post("/v1/payments", {"trip_id": trip["id"], "provider": "stripe"}).expect(201)
    assert driver.get(f"/v1/payments/{card['id']}").status == 404
    at_once([lambda: stripe.pay(card), lambda: act(driver, cash, "confirm")])
    payments = rider.get("/v1/payments", trip_id=trip["id"]).json["payments"]
    assert [each["status"] for each in payments] in (["unclaimed", "paid"], ["paid", "pending"])


@each_provider
def test_only_the_provider_confirms_its_payment(shop, fakes, name):
    bought = Purchase(shop)
    payment = bought.begin(name)
    assert act(shop.operator, payment, "confirm").refusal == (409, "wrong_status")
    fakes[name].pay(payment)
    assert (bought.status(), bought.outcomes()) == ("paid", ["paid"])
    assert moves(shop, payment) == [(name, "orders", PRICE)]


def test_each_provider_is_asked_for_dong_in_its_own_unit(shop, stripe, vnpay):
    assert vnpay.page(Purchase(shop).begin("vnpay"))["vnp_Amount"] == f"{PRICE}00"
    payment = Purchase(shop).begin("stripe")
    session = stripe.sessions[payment["url"]]
    assert (session["amount_total"], session["currency"]) == (PRICE, "vnd")
    assert session["success_url"] == f"{PAGES['payment_return_url']}&payment_id={payment['id']}"


def test_the_return_sends_the_browser_on_and_pays_nothing(shop, vnpay):
    bought = Purchase(shop)
    payment, path = bought.begin("vnpay"), "/v1/payments/vnpay/return"
    assert vnpay.page(payment)["vnp_ReturnUrl"] == f"http://127.0.0.1/api{path}"
    reply = vnpay.shop.get(f"{path}?{vnpay.result(payment)}")
    assert reply.status == 303
    assert reply.headers["Location"] == f"{PAGES['payment_return_url']}&payment_id={payment['id']}"
    forged = vnpay.shop.get(f"{path}?{vnpay.result(payment, secret='wrong')}")
    assert forged.json["code"] == "bad_signature"
    assert bought.outcomes() == ["pending"]


@each_provider
def test_repeated_and_concurrent_callbacks_pay_once(shop, fakes, name):
    bought, fake = Purchase(shop), fakes[name]
    payment = bought.begin(name)
    callback = fake.event(payment) if name == "stripe" else fake.result(payment)
    replies = at_once([lambda: fake.deliver(callback)] * 8)
    if name == "stripe":
        assert {reply.status for reply in replies} == {204}
    else:
        assert sorted(replies) == ["00"] + ["02"] * 7
    assert (bought.outcomes(), moves(shop, payment)) == (["paid"], [(name, "orders", PRICE)])


@each_provider
def test_a_failure_neither_bars_nor_undoes_a_success(shop, fakes, name):
    bought = Purchase(shop)
    payment = bought.begin(name)
    fakes[name].fail(payment)
    assert (bought.status(), bought.outcomes(), moves(shop, payment)) == ("held", ["failed"], [])
    fakes[name].pay(payment)
    fakes[name].fail(payment)
    assert (bought.status(), bought.outcomes()) == ("paid", ["paid"])


def test_a_completed_session_waits_for_its_money(shop, stripe):
    bought = Purchase(shop)
    payment = bought.begin("stripe")
    stripe.pay(payment, payment_status="unpaid")
    stripe.pay(payment, client_reference_id="another shop's")
    stripe.deliver(b'{"type": "charge.succeeded"}').expect(204)
    assert bought.outcomes() == ["pending"]
    stripe.pay(payment, kind="async_payment_succeeded")
    assert bought.status() == "paid"


def test_the_wrong_amount_or_currency_buys_nothing_and_is_kept_apart(shop, stripe, vnpay):
    bought = Purchase(shop)
    card, bank = bought.begin("stripe"), bought.begin("vnpay")
    short = vnpay.result(bank, vnp_Amount="100")
    for _ in range(2):
        stripe.pay(card, amount_total=PRICE + 1)
        stripe.pay(card, currency="usd")
        assert vnpay.deliver(short) == "04"
    assert bought.status() == "held"
    assert bought.outcomes() == ["failed", "pending"] + ["wrong_amount"] * 3
    assert {(each["amount"], each["currency"]) for each in bought.payments()[2:]} \
        == {(PRICE + 1, "VND"), (PRICE, "USD"), (1, "VND")}


def test_ipns_that_are_not_vnpays_result_change_nothing(shop, vnpay):
    bought = Purchase(shop)
    payment = bought.begin("vnpay")
    own_query, failure = payment["url"].partition("?")[2], vnpay.result(payment, "24")
    success = "vnp_ResponseCode=00&vnp_TransactionStatus=00"
    for query in ("", "%zz", "vnp_Amount=%ff", vnpay.result(payment, secret="wrong"),
                  vnpay.result(payment).partition("&vnp_SecureHash")[0],
                  f"{failure}&{success}", f"{own_query}&{success}"):
        assert vnpay.deliver(query) == "97", query
    assert vnpay.deliver(own_query) == "99"
    assert vnpay.deliver(vnpay.result(payment, vnp_TmnCode="ANOTHER")) == "99"
    for reference in ("7", Purchase(shop).begin("manual")["id"].replace("-", "")):
        assert vnpay.deliver(vnpay.result(payment, vnp_TxnRef=reference)) == "01"
    assert bought.outcomes() == ["pending"]


def test_webhooks_are_judged_as_stripes_own_library_does(shop, stripe):
    bought = Purchase(shop)
    event = stripe.event(bought.begin("stripe"))
    good = stripe.signature(event)
    verify = functools.partial(stripe_library.WebhookSignature.verify_header, event.decode(),
                               secret=stripe.secret, tolerance=300)
    for header in ("", "t=,v1=", good[:-1], good.replace("v1", "v0"), good.partition(",")[2],
                   stripe.signature(event, "wrong"), stripe.signature(event, age_s=400),
                   stripe.signature(event + b" ")):
        with pytest.raises(stripe_library.error.SignatureVerificationError):
            verify(header)
        assert stripe.deliver(event, header).json["code"] == "bad_signature"
    assert bought.status() == "held"
    for header in (good.replace(",", ",v1=00,") + ",v0=00", good):
        assert verify(header)
        stripe.deliver(event, header).expect(204)
        assert bought.status() == "paid"


def test_money_that_comes_twice_buys_once(shop, stripe, vnpay):
    bought = Purchase(shop)
    card, bank = bought.begin("stripe"), bought.begin("vnpay")
    at_once([lambda: stripe.pay(card), lambda: vnpay.pay(bank)])
    vnpay.pay(bank)
    assert sorted(bought.outcomes()) == ["already_paid", "already_paid", "paid"]


def pay_behind(shop, pay, lock, meanwhile):
    """Starts a payment, keeps it waiting for a lock, and lets it go on after `meanwhile`."""
    def release():
        eventually(lambda: shop.sql("SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' "
                                    "AND query ~ 'payment_notice_record'"))
        meanwhile(database.cursor())
        database.commit()

    with shop.database() as database:
        database.cursor().execute(*lock)
        at_once([pay, release])


def test_a_payment_that_the_lapse_overtakes_is_unclaimed(shop, vnpay):
    bought = Purchase(shop)
    payment = bought.begin("vnpay")
    pay_behind(shop, lambda: vnpay.pay(payment), ["LOCK market.provider_refunds"],
               lambda _: (bought.lapse(), await_order(bought.rider, bought.order, "expired")))
    assert (bought.status(), bought.outcomes()) == ("expired", ["order_expired"])


def test_a_payment_and_a_lapse_let_go_together_have_one_winner(shop, vnpay):
    bought = Purchase(shop)
    payment, ids = bought.begin("vnpay"), [bought.order["id"]]
    pay_behind(shop, lambda: vnpay.pay(payment),
               ["SELECT FROM market.orders WHERE id = %s FOR NO KEY UPDATE", ids],
               lambda cursor: cursor.execute(
                   "UPDATE market.orders SET deadline_at = clock_timestamp() WHERE id = %s", ids))
    later = Purchase(shop)
    later.lapse()
    await_order(later.rider, later.order, "expired")
    eventually(lambda: (bought.status(), bought.outcomes(), remaining(bought.rider, bought.sale))
               in (("paid", ["paid"], 9), ("expired", ["order_expired"], 10)))


def test_other_peoples_payments_are_not_found(shop):
    bought = Purchase(shop)
    payment = bought.begin("manual")
    for stranger in (shop.rider(), shop.driver()):
        assert stranger.get(f"/v1/payments/{payment['id']}").status == 404
        assert stranger.post("/v1/payments", {"order_id": bought.order["id"]}).status == 404
    assert shop.rider().get("/v1/payments", payer_id=bought.rider.id).json["payments"] == []
    assert bought.rider.get("/v1/ledger").status == 403


def test_erasure_tells_what_the_company_took_for_a_driver_who_stays_findable(shop, stripe):
    town = shop.operator.new_town()
    rider, driver, trip = ride_in(shop, town, "completed")
    card = rider.post("/v1/payments", {"trip_id": trip["id"], "provider": "stripe"}).expect(201)
    stripe.pay(card)
    _, _, in_cash = ride_in(shop, town, "completed", driver)
    act(driver, driver.post("/v1/payments", {"trip_id": in_cash["id"]}).json, "confirm").expect(200)
    earned = statement_of(driver, trip)[0]
    for each in trip, in_cash:
        age(shop, each)
    assert erase(shop, driver).expect(200)["takings"] \
        == [{"currency": card["currency"], "amount": card["amount"]}]
    pseudonym = shop.operator.trip(trip)["driver_id"]
    totals, = shop.operator.get(f"/v1/statements/{pseudonym}", **days_of(trip)).json["totals"]
    assert totals["total"] == earned


@pytest.mark.parametrize("statement", [
    "UPDATE market.ledger SET amount = 1", "DELETE FROM market.ledger", "TRUNCATE market.ledger"])
def test_the_ledger_is_append_only(shop, statement):
    with pytest.raises(psycopg2.Error, match="append-only"):
        shop.sql(statement)


def test_the_ledgers_pages_add_up_to_the_payments(shop, vnpay):
    payment = Purchase(shop).begin("vnpay")
    for _ in range(6):
        vnpay.pay(payment)
    balance, cursor = 0, {}
    while cursor.get("after", True):
        page = shop.operator.get("/v1/ledger", limit=5, **cursor).expect(200)
        balance += sum(entry["amount"] * ((entry["from_account"] == "vnpay")
                                          - (entry["to_account"] == "vnpay"))
                       for entry in page["entries"])
        cursor = {"after": page["next"]}
    assert shop.sql("SELECT sum(amount) FROM market.payments WHERE provider = 'vnpay' "
                    "AND status IN ('paid', 'unclaimed')") == [(balance,)]


@pytest.mark.parametrize("name", ["stripe_key", "stripe_webhook_secret", "vnpay_url",
                                  "vnpay_terminal", "vnpay_secret", *PAGES])
def test_half_a_provider_stops_the_start(shop, name):
    environment = shop.environment()
    del environment[f"FLAGFALL_{name.upper()}"]
    result = subprocess.run([BIN / "market-svc", "--check-config"], env=environment,
                            capture_output=True, text=True, timeout=30)
    assert result.returncode == 2
    assert f"FLAGFALL_{name.upper()}" in result.stderr


def test_providers_that_are_not_set_up_are_refused(stack, stripe, vnpay):
    bought = Purchase(stack)
    assert [bought.attempt(name).status for name in ("stripe", "vnpay")] == [422, 422]
    assert bought.rider.get(f"/v1/payments/vnpay/ipn?{vnpay.signed({})}").json["RspCode"] == "97"
    reply = bought.rider.post("/v1/payments/stripe/webhook", b"{}",
                              headers={"Stripe-Signature": stripe.signature(b"{}")})
    assert reply.json["code"] == "bad_signature"
