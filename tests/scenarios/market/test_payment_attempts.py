"""An attempt at a provider: its page, its retries, and the questions that end it."""
import functools
import threading

import pytest

from harness.market import await_order, pay_by_hand, read_order
from harness.providers import each_provider
from harness.shop import Purchase, act, inquire, moves, run_out
from harness.stand_in import hang_up
from harness.waiting import at_once, eventually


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
