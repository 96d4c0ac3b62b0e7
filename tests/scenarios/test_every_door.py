"""Rules that hold wherever a trip comes in or goes out: suspensions, and what an order costs."""
import datetime

import pytest

from harness.people import TARIFF, shifted
from harness.rides import assign, receipt_of


def suspend(stack, person):
    stack.operator.put(f"/v1/suspensions/{person.id}").expect(200)


def order_from(rider, town, merchant):
    return rider.post("/v1/ride-requests",
                      rider.ride(town, product="delivery", order={"merchant_id": merchant.id}))


def test_nobody_orders_from_a_suspended_merchant_or_from_themselves(stack, town):
    rider, merchant = stack.rider(), stack.merchant()
    assert order_from(rider, town, rider).refusal == (422, "invalid_input")
    open_order = order_from(rider, town, merchant).expect(201)
    suspend(stack, merchant)
    assert order_from(rider, town, merchant).refusal == (409, "merchant_suspended")
    rider.await_status(open_order, "canceled")


@pytest.mark.parametrize("ahead_s", [603, 300], ids=["scheduled", "searching"])
def test_a_suspended_riders_booking_does_not_go_ahead(stack, ahead_s):
    town, rider = stack.operator.new_town(lead_s=600), stack.rider()
    at = datetime.datetime.now().astimezone() + datetime.timedelta(seconds=ahead_s)
    trip = rider.book(town, pickup_at=at.isoformat())
    if ahead_s < 600:
        rider.await_status(trip, "searching")
    suspend(stack, rider)
    stack.operator.await_status(trip, "canceled")
    assert "suspended" in stack.operator.events(trip)[-1]["reason"]


@pytest.mark.parametrize("ready_in_s, who, owed", [
    (None, "rider", {}), (3600, "rider", {}), (0, "rider", {"cancellation": 400}),
    (0, "merchant", {})])
def test_canceling_an_order_costs_the_fee_once_it_is_cooked(stack, ready_in_s, who, owed):
    town = stack.operator.new_town({"tariff": {**TARIFF, "cancellation_fee": 400}})
    rider, merchant = stack.rider(), stack.merchant()
    trip = order_from(rider, town, merchant).expect(201)
    if ready_in_s is not None:
        merchant.confirm(trip, ready_in_s)
    {"rider": rider, "merchant": merchant}[who].act(trip, "cancel").expect(200)
    assert receipt_of(rider, trip) == owed


def test_a_courier_at_a_closed_door_ends_the_order_as_undeliverable(stack, town):
    rider, merchant, courier = stack.rider(), stack.merchant(), stack.driver(shifted(town, 40000))
    trip = order_from(rider, town, merchant).expect(201)
    merchant.confirm(trip)
    rider.await_status(trip, "searching")
    assign(stack, trip, courier).expect(200)
    for action in ("arrive", "start"):
        courier.step(trip, action).expect(200)
    assert courier.act(trip, "undeliverable").refusal == (409, "not_at_dropoff")
    courier.report(trip["dropoff"])
    assert courier.act(trip, "undeliverable").expect(200)["status"] == "canceled"
    assert courier.state()["stops"] == []
    assert receipt_of(rider, trip) == {"cancellation": trip["fare"]["amount"]}
