"""Money goes round once: refunds, write-offs and vouchers, and what statements make of them."""
import functools

import pytest

from harness.market import new_sale, order, pay_by_hand, read_order
from harness.people import TARIFF, Operator
from harness.privacy import age, erase
from harness.reports import rows_of
from harness.rides import assign, idle_driver, ride_in
from harness.shop import act, days_of, moves, statement_of
from harness.waiting import at_once, eventually


def begin(payer, trip):
    return payer.post("/v1/payments", {"trip_id": trip["id"]})


def paid_in_cash(driver, trip):
    return act(driver, begin(driver, trip).expect(201), "confirm").expect(200)


def ride_on_voucher(stack, town, rider, price=250, amount=300):
    """An order of two vouchers, and a trip that has the first."""
    sale = new_sale(stack, price=price, voucher_amount=amount, per_buyer_limit=2)
    bought = order(rider, sale, quantity=2).expect(201)
    bought = pay_by_hand(stack, bought) if price else bought
    ride = rider.ride(town, voucher=bought["passes"][0]["code"])
    return bought, eventually(
        lambda: (reply := rider.post("/v1/ride-requests", ride)).status == 201 and reply.json)


def drive(stack, trip):
    driver = idle_driver(stack)
    assign(stack, trip, driver).expect(200)
    for action in "arrive", "start", "complete":
        trip = driver.act(trip, action).expect(200)
    return driver, trip


def test_a_refunded_fee_is_not_owed_again(stack):
    tariff = {**TARIFF, "cancellation_fee": 400, "free_cancel_s": 0}
    town = stack.operator.new_town({"tariff": tariff})
    rider, driver, trip = ride_in(stack, town, "arrived")
    rider.act(trip, "cancel").expect(200)
    payment = act(stack.operator, begin(rider, trip).expect(201), "confirm").expect(200)
    refunded = act(stack.operator, payment, "refund").expect(200)
    for payer in rider, driver, stack.operator:
        assert begin(payer, trip).refusal == (409, "nothing_due")
    assert driver.get("/v1/payments", trip_id=trip["id"]).json["payments"] == [refunded]


def test_statements_take_off_a_refund(stack, town):
    _, driver, kept = ride_in(stack, town, "completed")
    _, _, trip = ride_in(stack, town, "completed", driver)
    paid_in_cash(driver, kept)
    act(stack.operator, paid_in_cash(driver, trip), "refund").expect(200)
    total, lines = statement_of(driver, trip)
    assert (total, lines["refund"]) == (kept["fare"]["amount"], -trip["fare"]["amount"])
    days = days_of(trip)
    for reply in (driver.get("/v1/statements/me/csv", **days),
                  stack.operator.get("/v1/exports/trips", **days)):
        first, second = rows_of(reply)
        assert (second["refund"], second["total"]) == (f"-{first['total']}", "0.00")


def test_the_company_bears_a_voucher(stack, town):
    driver, trip = drive(stack, ride_on_voucher(stack, town, stack.rider())[1])
    total, lines = statement_of(driver, trip)
    assert total == trip["fare"]["amount"] + 300
    assert (lines["voucher"], lines["voucher_credit"]) == (-300, 300)


def test_a_written_off_fare_is_neither_owed_nor_earned(stack, town):
    rider, driver, trip = ride_in(stack, town, "completed")
    payment = begin(stack.operator, trip).expect(201)
    assert act(driver, payment, "write-off").status == 403
    assert act(stack.operator, payment, "write-off").expect(200)["status"] == "written_off"
    assert act(stack.operator, payment, "write-off").refusal == (409, "wrong_status")
    for reply in begin(rider, trip), act(driver, payment, "confirm"):
        assert reply.refusal == (409, "nothing_due")
    total, lines = statement_of(driver, trip)
    assert (total, lines["write_off"], moves(stack, payment)) == (0, -trip["fare"]["amount"], [])


@pytest.mark.parametrize("amount, end", [(300, "write-off"), (10**6, "write-off"), (300, "refund")])
def test_voiding_a_fare_takes_the_vouchers_part_too_and_gives_it_back(stack, town, amount, end):
    rider = stack.rider()
    bought, trip = ride_on_voucher(stack, town, rider, amount=amount)
    driver, trip = drive(stack, trip)
    receipt = rider.get(f"/v1/trips/{trip['id']}/receipt").expect(200)
    payment = paid_in_cash(driver, trip) if end == "refund" \
        else begin(stack.operator, trip).expect(201)
    if not trip["fare"]["amount"]:
        for reply in begin(rider, trip), act(driver, payment, "confirm"):
            assert reply.refusal == (409, "nothing_due")
    act(stack.operator, payment, end).expect(200)
    assert statement_of(driver, trip)[0] == 0
    assert rider.get(f"/v1/trips/{trip['id']}/receipt").json == receipt
    assert rider.book(town, voucher=bought["passes"][0]["code"])["discount"] > 0


def test_a_fare_that_is_not_known_yet_is_not_paid_counted_or_erased(stack, town):
    _, driver, known = ride_in(stack, town, "completed")
    rider, _, trip = ride_in(stack, town, "completed", driver)
    stack.sql("UPDATE trips.trips SET ride = ride || '{\"fare_pending\": true}' WHERE id = %s",
              trip["id"])
    assert begin(rider, trip).refusal == (409, "fare_pending")
    assert statement_of(driver, trip)[0] == known["fare"]["amount"]
    assert "not known" in erase(stack, rider).expect(409)["detail"]
    stack.sql("UPDATE trips.trips SET ride = ride - 'fare_pending' WHERE id = %s", trip["id"])


def test_an_order_whose_voucher_a_trip_has_is_not_canceled(stack, town):
    rider = stack.rider()
    bought, trip = ride_on_voucher(stack, town, rider)
    cancel = functools.partial(stack.operator.post, f"/v1/orders/{bought['id']}/cancel")
    assert cancel().refusal == (409, "voucher_used")
    drive(stack, trip)
    assert cancel().refusal == (409, "voucher_used")
    assert read_order(rider, bought) == bought
    assert rider.book(town, voucher=bought["passes"][1]["code"])["discount"] == 300


def test_of_a_booking_and_a_cancellation_at_once_one_gets_the_voucher(stack, town):
    rider = stack.rider()
    bought, trip = ride_on_voucher(stack, town, rider)
    rider.act(trip, "cancel").expect(200)
    ride = rider.ride(town, voucher=bought["passes"][0]["code"])
    replies = at_once([lambda: rider.post("/v1/ride-requests", ride),
                       lambda: stack.operator.post(f"/v1/orders/{bought['id']}/cancel")])
    assert [reply.status for reply in replies] in ([201, 409], [422, 200])


def test_a_void_voucher_comes_off_a_trip_that_is_open(stack, town):
    rider = stack.rider()
    bought, trip = ride_on_voucher(stack, town, rider, price=0)
    stack.operator.post(f"/v1/orders/{bought['id']}/cancel").expect(200)
    eventually(lambda: "discount" not in rider.trip(trip))
    assert rider.trip(trip)["fare"]["amount"] == trip["fare"]["amount"] + 300


@pytest.mark.parametrize("side", ["rider", "driver"])
def test_erasure_waits_for_a_fare_that_is_owed(stack, town, side):
    rider, driver, trip = ride_in(stack, town, "completed")
    person = rider if side == "rider" else driver
    age(stack, trip)
    assert trip["id"] in erase(stack, person).expect(409)["detail"]
    paid_in_cash(driver, trip)
    assert eventually(lambda: erase(stack, person).status == 200)


def test_an_erasure_can_write_off_what_is_owed_either_way(stack, town):
    rider, driver, trip = ride_in(stack, town, "completed")
    bought = pay_by_hand(stack, order(rider, new_sale(stack)).expect(201))
    stack.operator.post(f"/v1/orders/{bought['id']}/cancel").expect(200)
    owed_back, = rider.get("/v1/payments").json["payments"]
    path = f"/v1/people/{rider.id}/erase"
    assert "last minute" in stack.operator.post(path, {"write_off": True}).expect(409)["detail"]
    age(stack, trip)
    assert "owed back" in erase(stack, rider).expect(409)["detail"]
    assert stack.operator.post(path, {"write_off": True}).expect(200) == {"done": True}
    fare, = stack.operator.get("/v1/payments", trip_id=trip["id"]).json["payments"]
    assert (fare["status"], fare["amount"]) == ("written_off", trip["fare"]["amount"])
    assert moves(stack, owed_back)[-1] == ("unclaimed", "written_off", 500)
    assert fare["payer_id"].startswith("erased-") and statement_of(driver, trip)[0] == 0


@pytest.mark.parametrize("kind", ["booking", "voucher"])
@pytest.mark.parametrize("end", ["use", "write_off"])
def test_erasure_waits_for_a_pass_that_was_paid_for(stack, town, kind, end):
    rider, sale = stack.rider(), new_sale(stack, voucher_amount=10**6 * (kind == "voucher"))
    code = pay_by_hand(stack, order(rider, sale).expect(201))["passes"][0]["code"]
    eventually(lambda: "is unused" in erase(stack, rider).expect(409)["detail"])
    eventually(lambda: not stack.sql("SELECT 1 FROM market.outbox"))
    if (end, kind) == ("use", "booking"):
        stack.operator.post("/v1/check-ins", {"code": code}).expect(200)
    elif end == "use":
        age(stack, drive(stack, rider.book(town, voucher=code))[1])
    assert erase(stack, rider, write_off=end == "write_off").expect(200) == {"done": True}


def test_nobody_vouches_for_their_own_money_or_pass(stack):
    rider = stack.rider()
    as_operator = stack.person(Operator, rider.id)
    bought = order(rider, new_sale(stack)).expect(201)
    payment = rider.post("/v1/payments", {"order_id": bought["id"]}).expect(201)
    assert act(as_operator, payment, "confirm").refusal == (403, "own_deal")
    booking, = pay_by_hand(stack, bought)["passes"]
    for reply in (stack.driver(name=rider.id).post("/v1/check-ins", {"code": booking["code"]}),
                  as_operator.post(f"/v1/orders/{bought['id']}/cancel"),
                  act(as_operator, payment, "refund"), act(as_operator, payment, "write-off")):
        assert reply.refusal == (403, "own_deal")
