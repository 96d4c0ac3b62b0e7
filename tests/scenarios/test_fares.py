"""Meters, fees, receipts, bookings for later, fare bids and pickup codes."""
import time

from harness.market import moment
from harness.people import TARIFF, shifted
from harness.rides import assign
from harness.waiting import eventually


def test_a_metered_ride(stack):
    town = stack.operator.new_town({"tariff": {**TARIFF, "pricing": "metered", "minimum": 0}})
    rider, driver = stack.rider(), stack.driver(town)
    trip = rider.book(town, pin=True)
    driver.take(trip, "arrive")
    assert driver.act(trip, "start").refusal == (422, "wrong_code")
    driver.act(trip, "start", {"code": trip["code"]}).expect(200)
    eventually(lambda: driver.report()["trips"])
    now = time.time()
    for second, north_m in ((1, 0), (9, 200), (5, 100)):
        driver.report(shifted(town, north_m), at=now + second)
    assert rider.get(f"/v1/trips/{trip['id']}/trail").expect(200)["properties"]["distance_m"] == 200
    driver.act(trip, "complete").expect(200)
    receipt = rider.get(f"/v1/trips/{trip['id']}/receipt").expect(200)
    assert receipt["meter"]["distance_m"] == 200 and receipt["lines"][1]["decimal"] == "0.30"


def test_a_booking(stack):
    town, rider = stack.operator.new_town(lead_s=2), stack.rider()
    later = rider.book(town, pickup_at=moment(3))
    now = rider.book(town)
    assign(stack, now, stack.driver(town)).expect(200)
    eventually(lambda: stack.sql("SELECT deadline_at > ready_at FROM trips.trips WHERE id = %s",
                                 later["id"]) == [(True,)])
    rider.act(now, "cancel").expect(200)
    rider.await_status(later, "searching")


def test_a_bid(stack):
    town, rider = stack.operator.new_town(mode="bid"), stack.rider()
    one, other = stack.driver(town), stack.driver(town)
    trip = rider.book(town, price=1200)
    with rider.stream(f"/v1/trips/{trip['id']}/stream") as stream:
        one.answer(one.await_offer(trip)).expect(202)
        other.answer(other.await_offer(trip), "counter", body={"amount": 1500}).expect(202)
        bids = stream.until(lambda event: len(event.data.get("bids", [])) == 2).data["bids"]
    taken = rider.post(f"/v1/bids/{bids[1]['id']}/accept").expect(200)
    assert (taken["driver_id"], taken["fare"]["amount"]) == (other.id, 1500)
