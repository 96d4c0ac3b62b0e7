"""Deliveries: the merchant's answer, a courier in time for the food, batches, and the code."""
import functools
import time

import pytest

from harness.delivery import ITEMS, order, order_body
from harness.locks import holding_trip, in_order
from harness.people import shifted
from harness.rides import await_round, offered, set_online, statuses, stops_of, unix_time
from harness.waiting import at_once, eventually


def ready_order(stack, town, merchant, **where):
    rider, trip = order(stack, town, merchant, **where)
    merchant.confirm(trip)
    return rider, trip


@pytest.fixture
def merchant(stack):
    return stack.merchant()


def test_an_order_from_the_kitchen_to_the_door(stack, town, merchant):
    courier = stack.driver(town)
    set_online(courier, **{"class": "motorbike", "seats": 1})
    with merchant.stream("/v1/merchants/me/stream") as stream:
        assert next(iter(stream)).data == {"trips": []}
        rider, trip = order(stack, town, merchant)
        seen, = stream.until(lambda event: event.data["trips"]).data["trips"]
        assert (seen["id"], seen["status"]) == (trip["id"], "ordered")
        assert seen["order"] == {"merchant_id": merchant.id, "reference": "A-17"}
        assert merchant.trip(trip)["order"]["items"] == ITEMS
        await_round(stack)
        assert offered(stack, trip) == []

        merchant.confirm(trip)
        offer = courier.await_offer(trip)
        carried = courier.take(trip, "arrive", "start")
        assert carried["order"]["reference"] == "A-17"
        assert all("code" not in shown for shown in (seen, offer, carried, merchant.trip(trip)))
        assert unix_time(carried["dropoff_by"]) - unix_time(carried["ready_at"]) == 2400

        assert courier.act(trip, "complete").refusal == (422, "wrong_code")
        courier.act(trip, "complete", {"code": trip["code"]}).expect(200)
        stream.until(lambda event: event.data["trips"] == [])
    assert statuses(rider, trip) == ["ordered", "scheduled", "searching", "accepted", "arrived",
                                     "in_progress", "completed"]
    assert [each["id"] for each in merchant.get("/v1/trips").expect(200)["trips"]] == [trip["id"]]


def test_the_code_cannot_be_guessed_even_at_once(stack, town, merchant):
    courier = stack.driver(town)
    _, trip = ready_order(stack, town, merchant)
    courier.take(trip, "arrive", "start")
    wrong = [{"code": f"{(int(trip['code']) + i) % 10000:04}"} for i in range(1, 10)]
    replies = at_once([functools.partial(courier.act, trip, "complete", each) for each in wrong])
    assert sorted(reply.refusal for reply in replies) == (
        [(409, "code_locked")] * 4 + [(422, "wrong_code")] * 5)
    assert courier.act(trip, "complete", {"code": trip["code"]}).refusal == (409, "code_locked")
    stack.operator.act(trip, "complete").expect(200)


def test_retries_of_one_wrong_code_are_one_try(stack, town, merchant):
    courier = stack.driver(town)
    _, trip = ready_order(stack, town, merchant)
    courier.take(trip, "arrive", "start")
    wrong = {"code": f"{(int(trip['code']) + 1) % 10000:04}"}
    for _ in range(6):
        assert courier.act(trip, "complete", wrong, key="k").json["detail"].endswith("left: 4.")
    courier.act(trip, "complete", {"code": trip["code"]}).expect(200)


def test_a_city_sells_only_the_products_that_it_lists(stack):
    town, rider = stack.operator.new_town({"products": ["ride"]}), stack.rider()
    refused = rider.post("/v1/quotes", rider.ride(town, product="pool"))
    assert refused.refusal == (422, "outside_service_area")
    rider.book(town)


def test_a_refused_or_unanswered_order_reaches_no_courier(stack, town, merchant):
    courier = stack.driver(town)
    rider, refused = order(stack, town, merchant)
    assert merchant.act(refused, "refuse").expect(200)["status"] == "canceled"
    hasty_town = stack.operator.new_town({"delivery": {"answer_s": 1}})
    courier.report(hasty_town)
    _, ignored = order(stack, hasty_town, merchant, rider)
    rider.await_status(ignored, "expired")
    assert merchant.act(ignored, "refuse").refusal == (409, "illegal_transition")
    assert offered(stack, refused) + offered(stack, ignored) + courier.state()["stops"] == []


def test_an_order_is_its_own_merchants_alone(stack, town, merchant):
    rider, trip = order(stack, town, merchant)
    other = stack.merchant()
    replies = [other.get(f"/v1/trips/{trip['id']}{end}") for end in ("", "/events", "/stream")]
    replies += [other.act(trip, "refuse"), other.act(trip, "cancel"),
                other.act(trip, "confirm", {"ready_at": trip["created_at"]})]
    assert {reply.refusal for reply in replies} == {(404, "not_found")}
    assert other.get("/v1/trips", merchant_id=merchant.id).expect(200)["trips"] == []
    assert rider.act(trip, "confirm", {"ready_at": trip["created_at"]}).status == 403


@pytest.mark.parametrize("who", ["rider", "merchant", "operator"])
def test_a_canceled_order_leaves_no_stop_behind(stack, town, merchant, who):
    courier = stack.driver(town)
    _, kept = ready_order(stack, town, merchant)
    courier.take(kept)
    rider, trip = ready_order(stack, town, merchant, north_m=2200)
    courier.take(trip, "arrive")
    caller = {"rider": rider, "merchant": merchant, "operator": stack.operator}[who]
    assert caller.act(trip, "cancel").expect(200)["status"] == "canceled"
    assert stops_of(courier, kept) == ["+0", "-0"]
    eventually(lambda: len(courier.report()["stops"]) == 2)


@pytest.mark.parametrize("step", [1, -1], ids=["confirm_first", "cancel_first"])
def test_a_confirmation_against_a_cancellation(stack, town, merchant, step):
    rider, trip = order(stack, town, merchant)
    calls = [functools.partial(merchant.act, trip, "confirm", {"ready_at": trip["created_at"]}),
             functools.partial(rider.act, trip, "cancel")]
    confirmed, canceled = in_order(holding_trip(stack, trip), *calls[::step])[::step]
    assert (confirmed.status, canceled.status) == (200 if step == 1 else 409, 200)
    assert rider.trip(trip)["status"] == "canceled"


def test_the_courier_is_sent_to_arrive_as_the_food_is_ready(stack, merchant):
    town = stack.operator.new_town({"delivery": {"lead_s": 60}}, offer_s=15, travel_factor=0.01)
    near, far = stack.driver(shifted(town, 500)), stack.driver(shifted(town, 2900))
    rider, later = order(stack, town, merchant)
    merchant.confirm(later, ready_in_s=600)
    _, trip = order(stack, town, merchant)
    ready_at = unix_time(merchant.confirm(trip, ready_in_s=20)["ready_at"])

    near.take(trip)
    eta_s = stack.operator.events(trip)[-1]["match"]["pickup_eta_s"]
    assert time.time() >= ready_at - eta_s - 15
    assert offered(stack, trip) == [near.id] and far.state()["offers"] == []
    assert rider.trip(later)["status"] == "scheduled"


def test_nearest_first_sends_a_courier_at_once(stack, merchant):
    town = stack.operator.new_town(policy="nearest")
    courier = stack.driver(town)
    _, trip = order(stack, town, merchant)
    merchant.confirm(trip, ready_in_s=800)
    courier.take(trip, "arrive")
    assert courier.act(trip, "no-show").refusal == (409, "too_early")


def test_a_courier_carries_several_orders_up_to_the_limit(stack, merchant):
    town = stack.operator.new_town({"delivery": {"orders_max": 2, "freshness_s": 1000}})
    courier = stack.driver(town)
    set_online(courier, **{"class": "motorbike", "seats": 1})
    far = courier.take(ready_order(stack, town, merchant, north_m=2000)[1])
    near = courier.take(ready_order(stack, town, merchant, north_m=1700)[1])
    assert stops_of(courier, far, near)[2:] == ["-1", "-0"]

    _, third = ready_order(stack, town, merchant, north_m=1900)
    await_round(stack)
    assert offered(stack, third) == []


def test_each_order_keeps_the_limit_that_it_was_booked_under(stack, merchant):
    town = stack.operator.new_town({"delivery": {"orders_max": 3}})
    courier = stack.driver(town)
    orders = [courier.take(ready_order(stack, town, merchant, north_m=north_m)[1])
              for north_m in (2000, 1700)]
    path = f"/v1/cities/{orders[0]['city']}"
    stack.operator.put(path, {"delivery": {"orders_max": 1}}).expect(200)
    alone = courier.take(ready_order(stack, town, merchant, north_m=1900)[1])
    stops = stops_of(courier, *orders, alone)
    assert stops in (["+2", "-2", *stops[2:]], [*stops[:4], "+2", "-2"])

    for trip in *orders, alone:
        courier.step(trip, "arrive").expect(200)
    first, later = ([alone], orders) if stops[0] == "+2" else (orders, [alone])
    for trip in first:
        courier.step(trip, "start").expect(200)
    assert courier.step(later[0], "start").refusal == (409, "vehicle_full")


def test_the_time_at_the_counter_counts_against_freshness(stack, merchant):
    for boarding_s, status in ((0, 201), (600, 422)):
        town = stack.operator.new_town({"delivery": {"freshness_s": 1000}}, boarding_s=boarding_s)
        stack.rider().post("/v1/ride-requests",
                           order_body(town, merchant, north_m=2000)).expect(status)


def test_no_order_is_added_that_would_let_one_go_cold(stack, merchant):
    town = stack.operator.new_town({"delivery": {"freshness_s": 1000}})
    stack.driver(town).take(ready_order(stack, town, merchant, north_m=2000)[1])
    _, opposite = ready_order(stack, town, merchant, north_m=-2000)
    stack.operator.await_status(opposite, "searching")
    await_round(stack)
    assert offered(stack, opposite) == []

    too_far = stack.rider().post("/v1/ride-requests", order_body(town, merchant, north_m=9000))
    assert too_far.refusal == (422, "outside_service_area")


def test_orders_stand_beside_a_ride_up_to_a_limit(stack, town, merchant):
    rider = stack.rider()
    _, first = order(stack, town, merchant, rider)
    assert rider.get("/v1/trips/current").expect(200)["id"] == first["id"]
    ride = rider.book(town)
    replies = at_once(
        [functools.partial(rider.post, "/v1/ride-requests", order_body(town, merchant))] * 22)
    assert [reply.refusal for reply in replies].count((409, "limit_reached")) == 3
    assert rider.get("/v1/trips/current").expect(200)["id"] == ride["id"]


def test_bad_orders_name_their_field(stack, town, merchant):
    rider = stack.rider()
    good = order_body(town, merchant)
    for body, field in [({**good, "order": None}, "order"), ({**good, "product": "pool"}, "order"),
                        ({**good, "seats": 2}, "seats"),
                        ({**good, "order": {}}, "order.merchant_id"),
                        (order_body(town, merchant, items=[{}]), "order.items[0].name"),
                        (order_body(town, merchant, items=ITEMS * 51), "order.items")]:
        assert rider.post("/v1/ride-requests", body).expect(422)["errors"][0]["field"] == field

    _, trip = order(stack, town, merchant)
    for ready_at in ("soon", "2020-01-01T10:00:00", "2999-01-01T00:00:00Z"):
        refusal = merchant.act(trip, "confirm", {"ready_at": ready_at}).expect(422)
        assert refusal["errors"][0]["field"] == "ready_at"
    confirmed = merchant.act(trip, "confirm", {"ready_at": "1971-01-01T00:00:00+23:00"}).expect(200)
    assert confirmed["ready_at"] >= trip["created_at"]
