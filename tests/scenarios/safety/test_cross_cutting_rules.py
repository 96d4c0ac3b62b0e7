"""Rules that hold wherever a trip comes in or goes out: suspensions, and what an order costs."""
import datetime

import pytest

from harness.people import TARIFF, shifted
from harness.rides import assign, idle_driver, let_pass, receipt_of, ride_in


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


def test_a_cooked_order_is_not_free_in_a_city_without_a_fee(stack, town):
    rider, merchant = stack.rider(), stack.merchant()
    trip = merchant.confirm(order_from(rider, town, merchant).expect(201))
    rider.act(trip, "cancel").expect(200)
    assert receipt_of(rider, trip) == {"cancellation": TARIFF["minimum"]}


def test_a_suspended_riders_search_ends_and_its_offer_cannot_be_taken(stack):
    town, rider = stack.operator.new_town(offer_s=600), stack.rider()
    driver, trip = stack.driver(town), rider.book(town)
    offer = driver.await_offer(trip)
    suspend(stack, rider)
    assert driver.answer(offer).status == assign(stack, trip, idle_driver(stack)).status == 409
    stack.sql("UPDATE trips.offers SET expires_at = now() WHERE trip_id = %s", trip["id"])
    stack.operator.await_status(trip, "canceled")


@pytest.mark.parametrize("suspended, action", [("driver", "cancel"), ("rider", "no-show")])
def test_nobody_pays_a_fee_for_a_trip_that_a_suspension_stopped(stack, suspended, action):
    town = stack.operator.new_town({"tariff": {**TARIFF, "cancellation_fee": 400}})
    rider, driver, trip = ride_in(stack, town, "arrived")
    let_pass(stack, trip, 400)
    stopped, other = (driver, rider) if suspended == "driver" else (rider, driver)
    suspend(stack, stopped)
    assert "cancellation_fee" not in other.act(trip, action).expect(200)


@pytest.mark.parametrize("after_s", [0, 600])
def test_a_courier_at_a_closed_door_ends_the_order_as_undeliverable(stack, town, after_s):
    rider, merchant, courier = stack.rider(), stack.merchant(), stack.driver(shifted(town, 40000))
    trip = order_from(rider, town, merchant).expect(201)
    merchant.confirm(trip)
    rider.await_status(trip, "searching")
    assign(stack, trip, courier).expect(200)
    for action in ("arrive", "start"):
        courier.step(trip, action).expect(200)
    assert courier.act(trip, "undeliverable").refusal == (409, "not_at_dropoff")
    courier.report(trip["dropoff"])
    let_pass(stack, trip, after_s)
    assert courier.act(trip, "undeliverable").expect(200)["status"] == "canceled"
    assert courier.state()["stops"] == []
    assert receipt_of(rider, trip) == ({"cancellation": trip["fare"]["amount"]} if after_s else {})
