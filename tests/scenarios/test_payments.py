"""Paying for orders and trips: by hand, and through stand-ins for VNPay and Stripe."""
import functools
import subprocess
import threading

import psycopg2
import pytest
import stripe as stripe_library

from conftest import run_stack
from harness.market import await_order, pay_by_hand, read_order, remaining
from harness.providers import FakeStripe, FakeVnpay
from harness.rides import ride_in
from harness.shop import PAGES, PRICE, Purchase, act, days_of, inquire, moves, run_out, statement_of
from harness.stack import BIN
from harness.waiting import at_once, eventually
from test_privacy import age, erase

each_provider = pytest.mark.parametrize("name", ["stripe", "vnpay"])


@pytest.fixture(scope="module")
def fakes():
    with FakeStripe() as stripe, FakeVnpay() as vnpay:
        yield {"stripe": stripe, "vnpay": vnpay}
        stripe.shutdown()
        vnpay.shutdown()


@pytest.fixture(scope="module")
def shop(tmp_path_factory, fakes):
    for stack in run_stack(tmp_path_factory, **PAGES, **fakes["stripe"].settings(),
                           **fakes["vnpay"].settings()):
        for fake in fakes.values():
            fake.call_back(stack.url())
        yield stack
    logs = "".join(path.read_text() for path in stack.state.glob("*.log"))
    assert not [secret for secret in (FakeStripe.key, FakeStripe.secret, FakeVnpay.secret)
                if secret in logs]


@pytest.fixture
def stripe(fakes):
    yield fakes["stripe"]
    fakes["stripe"].mend()


@pytest.fixture
def vnpay(fakes):
    yield fakes["vnpay"]
    fakes["vnpay"].mend()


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


@each_provider
@pytest.mark.parametrize("end", ["expired", "canceled"])
def test_late_money_is_put_before_the_operator(shop, fakes, name, end):
    bought = Purchase(shop)
    cash, payment = bought.begin("manual"), bought.begin(name)
    bought.lapse() if end == "expired" else bought.cancel(bought.rider).expect(200)
    await_order(bought.rider, bought.order, end)
    for reply in (bought.attempt(name), act(shop.operator, cash, "confirm")):
        assert reply.refusal == (409, "nothing_due")
    fakes[name].pay(payment)
    assert (bought.status(), bought.outcomes()) == (end, ["pending", f"order_{end}"])
    owed = shop.operator.get("/v1/payments", status="unclaimed").json["payments"]
    assert payment["id"] in [each["id"] for each in owed]
    assert act(shop.operator, payment, "refund").expect(200)["status"] == "refunded"
    assert act(shop.operator, payment, "refund").refusal == (409, "wrong_status")
    assert moves(shop, payment) == [(name, "unclaimed", PRICE), ("unclaimed", name, PRICE)]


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
                                    "AND query ~ 'payment_settle'"))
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


def test_a_paid_order_is_canceled_and_then_refunded(shop, stripe):
    bought = Purchase(shop)
    payment = bought.begin("stripe")
    stripe.pay(payment)
    for reply in (act(shop.operator, payment, "refund"), bought.cancel(bought.rider)):
        assert reply.refusal == (409, "wrong_status")
    bought.cancel(shop.operator).expect(200)
    assert act(bought.rider, payment, "refund").status == 403
    act(shop.operator, payment, "refund").expect(200)
    stripe.pay(payment)
    assert [each["status"] for each in bought.payments()] == ["refunded"]
    assert moves(shop, payment) == [("stripe", "orders", PRICE), ("orders", "unclaimed", PRICE),
                                    ("unclaimed", "stripe", PRICE)]


def test_other_peoples_payments_are_not_found(shop):
    bought = Purchase(shop)
    payment = bought.begin("manual")
    for stranger in (shop.rider(), shop.driver()):
        assert stranger.get(f"/v1/payments/{payment['id']}").status == 404
        assert stranger.post("/v1/payments", {"order_id": bought.order["id"]}).status == 404
    assert shop.rider().get("/v1/payments", payer_id=bought.rider.id).json["payments"] == []
    assert bought.rider.get("/v1/ledger").status == 403


def hang_up(status, body):
    raise ConnectionError


def test_a_retry_takes_up_the_attempt_that_stripe_failed(shop, stripe, monkeypatch):
    bought = Purchase(shop)
    for fault in (("is_broken", True), ("spoil", hang_up), ("key", "revoked"),
                  ("spoil", lambda status, body: (200, []))):
        with monkeypatch.context() as patch:
            patch.setattr(stripe, *fault)
            assert bought.attempt("stripe", key="k").json["code"] == "provider_failed"
    payment = bought.begin("stripe", key="k")
    stripe.spoil = hang_up
    assert bought.begin("stripe", key="k") == payment
    stripe.pay(payment)
    assert bought.outcomes() == ["paid"]


def test_a_retry_of_an_expired_attempt_gets_no_page(shop, stripe):
    bought = Purchase(shop)
    stripe.spoil = hang_up
    assert bought.attempt("stripe", key="k").json["code"] == "provider_failed"
    stripe.mend()
    shop.sql("""UPDATE market.idempotency_keys SET body = body::jsonb || '{"expires_at":
                "2020-01-01T00:00:00Z"}' WHERE strpos(body, %s) > 0 AND body ~ 'payer_id'""",
             bought.order["id"])
    assert bought.attempt("stripe", key="k").refusal == (409, "nothing_due")


@pytest.mark.parametrize("name, terms", [
    ("vnpay", {"currency": "USD"}), ("vnpay", {"price": 10**9}), ("vnpay", {"price": 4999}),
    ("stripe", {"currency": "ISK"})])
def test_what_a_provider_cannot_charge_is_refused(shop, name, terms):
    bought = Purchase(shop, **terms)
    assert (bought.attempt(name).status, bought.payments()) == (422, [])


def test_vnpay_is_asked_about_payments_whose_ipn_never_came(shop, vnpay):
    purchases = [Purchase(shop) for _ in range(6)]
    unfinished, refund, unopened, paid, declined, abandoned = (
        bought.begin("vnpay") for bought in purchases)
    vnpay.result(unfinished, vnp_TransactionStatus="01")
    vnpay.result(refund, vnp_TransactionType="02")
    vnpay.result(declined, "24")
    late_ipn = vnpay.result(paid)
    inquire(shop, unfinished, refund, unopened)
    inquire(shop, paid, declined, abandoned, closed_for="16 min")
    eventually(lambda: [bought.outcomes()[0] for bought in purchases]
               == ["pending"] * 3 + ["paid", "failed", "failed"])
    assert vnpay.deliver(late_ipn) == "02"
    inquire(shop, unfinished, closed_for="8 days")
    eventually(lambda: purchases[0].outcomes() == ["failed"])


@each_provider
def test_a_payment_whose_message_is_lost_is_found_before_the_hold_ends(shop, fakes, name):
    bought = Purchase(shop, hold_s=6)
    fakes[name].take_in_silence(bought.begin(name))
    assert await_order(bought.rider, bought.order, "paid", "expired")["status"] == "paid"


@each_provider
def test_holds_wait_for_a_provider_that_is_asked_about_them_all_at_once(shop, fakes, name):
    purchases, fake = [Purchase(shop) for _ in range(8)], fakes[name]
    payments = [bought.begin(name) for bought in purchases]
    for payment in payments[1:]:
        fake.take_in_silence(payment)
    asked, may_answer = [], threading.Event()
    fake.spoil = lambda *reply: (asked.append(reply), may_answer.wait(10), reply)[-1]
    try:
        run_out(shop, *purchases)
        eventually(lambda: len(asked) >= len(purchases))
        later = Purchase(shop)
        later.lapse()
        await_order(later.rider, later.order, "expired")
        assert purchases[1].attempt("manual").refusal == (409, "nothing_due")
    finally:
        fake.mend()
        may_answer.set()
    eventually(lambda: [bought.status() for bought in purchases] == ["expired"] + ["paid"] * 7)


def test_a_hold_does_not_wait_for_a_provider_that_has_failed(shop, stripe):
    bought = Purchase(shop)
    bought.begin("stripe")
    stripe.spoil = hang_up
    run_out(shop, bought)
    await_order(bought.rider, bought.order, "expired")


def test_a_suspended_buyers_page_ends_and_their_money_buys_nothing(shop, stripe):
    bought = Purchase(shop)
    card = bought.begin("stripe")
    shop.operator.put(f"/v1/suspensions/{bought.rider.id}").expect(200)
    eventually(lambda: stripe.open_pages(card) == [])
    stripe.pay(card)
    money = shop.operator.get(f"/v1/payments/{card['id']}").expect(200)
    assert (money["status"], money["reason"]) == ("unclaimed", "rider_suspended")
    assert read_order(shop.operator, bought.order)["status"] == "held"


def test_when_half_of_a_double_payment_goes_back_the_other_pays_the_fare(shop, stripe):
    rider, driver, trip = ride_in(shop, shop.operator.new_town(), "completed")
    card = rider.post("/v1/payments", {"trip_id": trip["id"], "provider": "stripe"}).expect(201)
    cash = driver.post("/v1/payments", {"trip_id": trip["id"]}).expect(201)
    act(driver, cash, "confirm").expect(200)
    stripe.pay(card)
    assert act(shop.operator, cash, "refund").expect(200)["reason"] == "paid_twice"
    assert rider.get(f"/v1/payments/{card['id']}").json["status"] == "paid"
    assert moves(shop, card)[-1] == ("unclaimed", "trips", card["amount"])
    assert statement_of(driver, trip)[0] == card["amount"]
    act(shop.operator, card, "refund").expect(200)
    assert statement_of(driver, trip)[0] == 0


def test_an_order_that_was_paid_twice_outlives_one_refund(shop, stripe, vnpay):
    bought = Purchase(shop)
    card, bank = bought.begin("stripe"), bought.begin("vnpay")
    stripe.pay(card)
    vnpay.pay(bank)
    stripe.refund(card, 100)
    stripe.refund(card)
    assert (bought.status(), bought.outcomes()) == ("paid", ["paid_twice", "paid"])


@pytest.mark.parametrize("status, ends", [
    ("won", ["paid"] * 2), ("lost", ["canceled", "refunded"])])
def test_a_dispute_that_is_lost_counts_as_a_refund(shop, stripe, status, ends):
    bought = Purchase(shop)
    card = bought.begin("stripe")
    stripe.pay(card)
    stripe.close_dispute(card, status)
    assert [bought.status(), bought.payments()[0]["status"]] == ends


@pytest.mark.parametrize("events", ["pay refund dispute", "pay dispute refund",
                                    "dispute refund pay"])
@pytest.mark.parametrize("disputed, gone", [(300, 500), (PRICE - 200, PRICE), (PRICE, PRICE)])
def test_a_lost_dispute_adds_to_what_was_refunded(shop, stripe, events, disputed, gone):
    bought = Purchase(shop)
    card = bought.begin("stripe")
    tell = {"pay": lambda: stripe.pay(card), "refund": lambda: stripe.refund(card, 200),
            "dispute": lambda: stripe.close_dispute(card, "lost", disputed)}
    for event in events.split() * 2:
        tell[event]()
    assert bought.payments()[0]["refunded_amount"] == gone
    assert sum(amount for _, to, amount in moves(shop, card) if to == "stripe") == gone
    assert bought.status() == ("canceled" if gone == PRICE else "paid")


def test_a_double_that_was_refunded_in_part_still_takes_over(shop, stripe):
    bought = Purchase(shop)
    cash, card = bought.begin("manual"), bought.begin("stripe")
    act(shop.operator, cash, "confirm").expect(200)
    stripe.pay(card)
    stripe.refund(card, 700)
    act(shop.operator, cash, "refund").expect(200)
    assert (bought.status(), bought.outcomes()) == ("paid", ["paid_twice", "paid"])
    assert moves(shop, card)[-1] == ("unclaimed", "orders", PRICE - 700)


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


@pytest.mark.parametrize("end", ["lapse", "cancel", "cash"])
def test_stripes_page_ends_with_what_it_was_for(shop, stripe, end):
    bought = Purchase(shop)
    cash, card = bought.begin("manual"), bought.begin("stripe")
    assert card["expires_at"] == bought.order["expires_at"]
    if end == "lapse":
        run_out(shop, bought)
    elif end == "cancel":
        bought.cancel(bought.rider).expect(200)
    else:
        act(shop.operator, cash, "confirm").expect(200)
    eventually(lambda: bought.outcomes()[1] == "failed")
    assert stripe.open_pages(card) == []


@pytest.mark.parametrize("name", ["stripe", "vnpay", "manual"])
def test_taps_under_new_keys_get_the_attempt_that_is_under_way(shop, stripe, name):
    bought = Purchase(shop)
    first, *others = at_once([functools.partial(bought.begin, name, key=key) for key in "abcd"])
    assert others + [bought.begin(name)] == [first] * 4 and bought.payments() == [first]
    eventually(lambda: stripe.open_pages(first) == [first["url"]] * (name == "stripe"))


def test_another_way_to_pay_ends_stripes_page_or_finds_it_paid(shop, stripe):
    changed, paid = Purchase(shop), Purchase(shop)
    card = changed.begin("stripe")
    changed.begin("vnpay")
    assert (changed.outcomes(), stripe.open_pages(card)) == (["failed", "pending"], [])
    stripe.take_in_silence(paid.begin("stripe"))
    assert paid.attempt("manual").refusal == (409, "already_paid")


@each_provider
def test_a_page_that_cannot_be_ended_stops_the_rider_but_not_cash_in_hand(shop, fakes, name):
    bought = Purchase(shop)
    bought.begin(name)
    fakes[name].spoil = hang_up if name == "stripe" else fakes[name].spoil
    for other in {"stripe", "vnpay", "manual"} - {name}:
        assert bought.attempt(other).refusal == (409, "payment_under_way")
    assert pay_by_hand(shop, bought.order)["status"] == "paid"
    fakes[name].mend()


def test_the_end_of_a_page_that_nobody_was_given_fails_nothing(shop, stripe):
    bought = Purchase(shop)
    stripe.pay(bought.begin("stripe"), kind="expired", id="cs_whose_reply_was_lost")
    assert bought.outcomes() == ["pending"]


def test_stripe_is_asked_for_cards_under_one_version(shop, stripe):
    payment = Purchase(shop).begin("stripe")
    assert stripe.sessions[payment["url"]]["payment_method_types"] == ["card"]
    assert stripe.versions == {"2025-09-30.clover"}


def test_stripe_is_asked_for_dinars_that_end_in_0(shop, stripe):
    bought = Purchase(shop, currency="KWD", price=1234)
    payment = bought.begin("stripe")
    stripe.pay(payment)
    assert (bought.status(), moves(shop, payment)) == ("paid", [("stripe", "orders", 1230)])


def test_what_stripe_will_never_take_is_no_502(shop):
    bought = Purchase(shop, currency="USD", price=10)
    assert "amount_too_small" in bought.attempt("stripe").expect(422)["errors"][0]["message"]
    assert bought.outcomes() == ["failed"]


@pytest.mark.parametrize("events", [("pay", "refund", "pay", "refund"), ("refund", "pay")])
def test_a_refund_in_stripes_dashboard_takes_back_the_order(shop, stripe, events):
    bought = Purchase(shop)
    payment = bought.begin("stripe")
    for tell in events:
        getattr(stripe, tell)(payment)
    assert (bought.status(), bought.payments()[0]["status"]) == ("canceled", "refunded")
    assert moves(shop, payment)[-1] == ("unclaimed", "stripe", PRICE)
    assert remaining(shop.operator, bought.sale) == 10


def test_refunds_and_disputes_whose_webhooks_are_lost_are_found(shop, stripe):
    """The oldest are on the list's second page."""
    bought = [Purchase(shop) for _ in range(5)]
    whole, disputed, won, heard, in_parts = cards = [each.begin("stripe") for each in bought]
    for card in cards:
        stripe.pay(card)
    stripe.refund(whole, is_lost=True)
    stripe.close_dispute(disputed, "lost", is_lost=True)
    stripe.close_dispute(won, "won", is_lost=True)
    stripe.refund(heard, 700)
    for so_far in range(1, 101):
        stripe.refund(in_parts, so_far, is_lost=True)
    shop.kill("market-svc")
    shop.up()
    eventually(lambda: bought[0].status() == "canceled")
    assert [(each.status(), each.payments()[0]["refunded_amount"]) for each in bought] == [
        ("canceled", PRICE), ("canceled", PRICE), ("paid", 0), ("paid", 700), ("paid", 100)]
    assert [amount for *_, amount in moves(shop, heard)] == [PRICE, 700]


def test_a_refund_of_a_booking_that_was_used_frees_no_stock(shop, stripe):
    bought = Purchase(shop)
    payment = bought.begin("stripe")
    stripe.pay(payment)
    booking, = read_order(bought.rider, bought.order)["passes"]
    shop.operator.post("/v1/check-ins", {"code": booking["code"]}).expect(200)
    stripe.refund(payment)
    assert (bought.status(), bought.outcomes()) == ("paid", ["refunded"])


def test_parts_of_a_fare_refunded_in_stripes_dashboard_reach_the_statement(shop, stripe):
    rider, driver, trip = ride_in(shop, shop.operator.new_town(), "completed")
    card = rider.post("/v1/payments", {"trip_id": trip["id"], "provider": "stripe"}).expect(201)
    stripe.pay(card)
    for so_far in 100, 250, 100, 250:
        stripe.refund(card, so_far)
    eventually(lambda: statement_of(driver, trip)[0] == card["amount"] - 250)
    act(shop.operator, card, "refund").expect(200)
    assert [amount for *_, amount in moves(shop, card)] \
        == [card["amount"], 100, 150, card["amount"] - 250]


@pytest.mark.parametrize("end, outcome", [
    ("cleared", "paid"), ("confirm", "paid"), ("refund", "failed_review")])
def test_money_that_vnpay_holds_as_suspect_has_not_failed(shop, vnpay, end, outcome):
    bought = Purchase(shop)
    payment = bought.begin("vnpay")
    ipn = vnpay.result(payment, "07")
    assert [vnpay.deliver(ipn), vnpay.deliver(ipn)] == ["00", "02"]
    assert (bought.status(), bought.outcomes()) == ("held", ["under_review"])
    assert bought.attempt("vnpay").refusal == (409, "payment_under_way")
    if end == "cleared":
        vnpay.result(payment, vnp_TransactionNo=bought.payments()[0]["reference"])
        inquire(shop, payment)
    else:
        act(shop.operator, payment, end).expect(200)
    eventually(lambda: bought.outcomes() == [outcome])


def test_an_altered_answer_to_an_inquiry_is_not_believed(shop, vnpay):
    bought = Purchase(shop)
    payment = bought.begin("vnpay")
    vnpay.result(payment, "24")
    vnpay.spoil = lambda status, body: (status, {**body, "vnp_TransactionStatus": "00"})
    eventually(lambda: inquire(shop, payment) or "no signed result" in shop.log("market-svc"))
    assert bought.outcomes() == ["pending"]
    vnpay.mend()
    inquire(shop, payment)
    eventually(lambda: bought.outcomes() == ["failed"])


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
