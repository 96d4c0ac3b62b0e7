"""Money that goes back: refunds, lost disputes and the halves of a double payment."""
import pytest

from harness.market import await_order, read_order, remaining
from harness.providers import each_provider
from harness.rides import ride_in
from harness.shop import PRICE, Purchase, act, moves, statement_of
from harness.waiting import eventually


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
