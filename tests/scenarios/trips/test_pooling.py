"""Pooled rides: joining a moving car, within its seats and everybody's promises."""
import functools
import json

import pytest

from harness.locks import holding_driver, in_order
from harness.people import shifted
from harness.rides import assign, await_round, match_of, offered, set_online, stops_of, unix_time
from harness.waiting import at_once, eventually


def pool(stack, town, from_m, to_m, east_m=0, **extras):
    """A pooled ride along a road that runs north from the town's centre. Gives rider and trip."""
    rider = stack.rider()
    return rider, rider.book(shifted(town, from_m, east_m), dropoff=shifted(town, to_m, east_m),
                             product="pool", **extras)


def car_under_way(stack, town, seats=1, to_m=3000):
    driver = stack.driver(town)
    rider, trip = pool(stack, town, 0, to_m, seats=seats)
    return rider, driver, driver.take(trip, "arrive", "start")


def assert_not_offered(stack, trip):
    await_round(stack)
    await_round(stack)
    assert offered(stack, trip) == []


def test_the_discount_and_the_terms_are_fixed_by_the_quote(stack):
    town = stack.operator.new_town({"pool": {"discount_percent": 40, "detour_s": 200}})
    rider = stack.rider()
    alone = rider.post("/v1/quotes", rider.ride(town)).expect(200)
    quote = rider.post("/v1/quotes", rider.ride(town, product="pool")).expect(200)
    assert quote["fare"]["amount"] == int(alone["fare"]["amount"] * 0.6 + 0.5)
    assert quote["pool"] == {"wait_s": 300, "detour_s": 200, "discount_percent": 40}
    refused = rider.post("/v1/ride-requests", rider.ride(town, quote_id=quote["id"]))
    assert refused.refusal == (422, "quote_invalid")

    trip = rider.book(town, product="pool", quote_id=quote["id"])
    done = stack.driver(town).take(trip, "arrive", "start", "complete")
    assert (done["fare"], done["pool"]) == (quote["fare"], quote["pool"])


def test_a_rider_on_the_way_joins_and_the_driver_gets_the_stops_in_order(stack, town):
    first_rider, driver, first = car_under_way(stack, town)
    assert unix_time(first["dropoff_by"]) - unix_time(first["updated_at"]) == pytest.approx(
        first["duration_s"] + 180, abs=1)
    rider, second = pool(stack, town, 400, 2000)
    offer = driver.await_offer(second)
    second = driver.answer(offer).expect(200)

    assert stops_of(driver, first, second) == ["+1", "-1", "-0"]
    assert offer["stops"] == driver.state()["stops"]
    eventually(lambda: driver.report().get("stops") == offer["stops"])
    assert len(driver.report()["trips"]) == 2
    assert driver.get("/v1/trips/current").expect(200)["id"] == second["id"]
    assert match_of(stack, second)["reason"] == "on_the_way"
    assert unix_time(second["pickup_by"]) - unix_time(second["created_at"]) == pytest.approx(
        300, abs=0.01)
    assert first_rider.get(f"/v1/trips/{second['id']}").refusal == (404, "not_found")
    assert stack.operator.nearby(town) == []

    for trip, action in [(second, "arrive"), (second, "start"), (second, "complete"),
                         (first, "complete")]:
        driver.step(trip, action).expect(200)
    eventually(lambda: stack.operator.nearby_ids(first["dropoff"]) == [driver.id])
    assert "stops" not in driver.report()


def test_a_shared_car_is_preferred_to_an_empty_one_that_is_no_nearer(stack, town):
    _, driver, _ = car_under_way(stack, town)
    stack.driver(town)
    eventually(lambda: [trip["status"] for trip in driver.report()["trips"]] == ["in_progress"])
    _, second = pool(stack, town, 400, 2800)
    assert driver.take(second)["driver_id"] == driver.id


@pytest.mark.parametrize("wish", [
    {"from_m": 300, "to_m": 2000, "seats": 2},     # no room
    {"from_m": 300, "to_m": 2000, "east_m": 800},  # the first rider's detour
    {"from_m": 2500, "to_m": 2900},                # the new rider's wait
], ids=["seats", "detour", "wait"])
def test_nobody_joins_against_a_limit(stack, wish):
    town = stack.operator.new_town({"pool": {"detour_s": 60}})
    car_under_way(stack, town, seats=3)
    assert_not_offered(stack, pool(stack, town, **wish)[1])


def test_the_time_to_board_counts_against_the_detour_of_those_aboard(stack):
    slow, quick = (stack.operator.new_town({"pool": {"detour_s": 60}}, boarding_s=each)
                   for each in (90, 0))
    car_under_way(stack, slow)
    assert_not_offered(stack, pool(stack, slow, 300, 2000)[1])
    _, driver, _ = car_under_way(stack, quick)
    assert driver.take(pool(stack, quick, 300, 2000)[1])["driver_id"] == driver.id


def test_riders_at_one_door_board_together_and_in_their_order(stack):
    town = stack.operator.new_town({"pool": {"wait_s": 100}}, boarding_s=120)
    driver = stack.driver(town)
    trips = [driver.take(pool(stack, town, 100, 2000)[1]) for _ in range(3)]
    assert stops_of(driver, *trips) == ["+0", "+1", "+2", "-0", "-1", "-2"]


def test_seats_count_stop_by_stop(stack, town):
    _, driver, first = car_under_way(stack, town, seats=4, to_m=300)
    second = driver.take(pool(stack, town, 200, 2000, seats=4)[1], "arrive")
    assert stops_of(driver, first, second) == ["-0", "+1", "-1"]
    assert driver.act(second, "start").refusal == (409, "vehicle_full")
    driver.act(first, "complete").expect(200)
    driver.act(second, "start").expect(200)


def test_products_do_not_mix(stack, town):
    _, pooling, _ = car_under_way(stack, town)
    alone = stack.rider().book(town)
    assert_not_offered(stack, alone)
    assert assign(stack, alone, pooling).refusal == (409, "driver_busy")

    elsewhere = stack.operator.new_town()
    stack.driver(elsewhere).take(stack.rider().book(elsewhere))
    assert_not_offered(stack, pool(stack, elsewhere, 0, 3000)[1])


def test_a_driver_who_has_gone_offline_takes_nobody_else(stack, town):
    _, driver, _ = car_under_way(stack, town)
    set_online(driver, False)
    assert_not_offered(stack, pool(stack, town, 300, 2000)[1])


def test_a_grab_city_offers_a_pooled_ride_to_one_driver(stack):
    town = stack.operator.new_town(mode="grab")
    near, _ = stack.driver(town), stack.driver(shifted(town, 100))
    _, trip = pool(stack, town, 0, 2000)
    near.await_offer(trip)
    assert offered(stack, trip) == [near.id]


def test_a_crowd_at_once_never_overfills_the_car(stack, town):
    _, driver, _ = car_under_way(stack, town)
    trips = at_once([functools.partial(pool, stack, town, 100, 2900)] * 8)

    def take_what_comes():
        for offer in driver.report()["offers"]:
            driver.answer(offer)
        return len(driver.state()["trips"]) == 4

    eventually(take_what_comes)
    await_round(stack)
    assert driver.state()["offers"] == []
    assert [rider.trip(trip)["status"] for rider, trip in trips].count("accepted") == 3


@pytest.mark.parametrize("step", [1, -1], ids=["accept_first", "cancel_first"])
def test_an_insertion_against_a_cancellation(stack, town, step):
    driver = stack.driver(town)
    first_rider, first = pool(stack, town, 100, 3000)
    driver.take(first)
    _, second = pool(stack, town, 300, 2000)
    calls = [functools.partial(driver.answer, driver.await_offer(second)),
             functools.partial(first_rider.act, first, "cancel")]
    accepted, canceled = in_order(holding_driver(stack, driver), *calls[::step])[::step]

    canceled.expect(200)
    if step == -1:
        assert accepted.refusal == (409, "stops_changed")
        eventually(lambda: driver.state()["offers"])
        driver.answer(driver.state()["offers"][0]).expect(200)
    assert stops_of(driver, first, second) == ["+1", "-1"]


def test_the_database_refuses_a_plan_that_is_stale_or_does_not_fit(stack, town):
    """As a second dispatch-svc that thought itself the leader might send."""
    _, driver, _ = car_under_way(stack, town, seats=3)
    version = driver.state()["stops_version"]
    _, small = pool(stack, town, 9000, 9500)
    _, large = pool(stack, town, 9000, 9500, seats=2)

    def propose(trip, stops_version):
        placing = {"stops_version": stops_version, "pickup_index": 0, "dropoff_index": 1}
        (made,), = stack.sql(
            """SELECT (trips.offers_create(jsonb_build_object('proposals', jsonb_build_array(
                   jsonb_build_object('trip_id', %s, 'drivers', %s::jsonb))))).body -> 'made'""",
            trip["id"], json.dumps([{"id": driver.id, "distance_m": 1, "placing": placing}]))
        return made

    assert [propose(large, version), propose(small, version - 1)] == [0, 0]
    assert propose(small, version) == 1


def test_a_driver_who_hands_one_rider_back_keeps_the_others(stack, town):
    _, driver, first = car_under_way(stack, town)
    second = driver.take(pool(stack, town, 400, 2000)[1])
    assert "pickup_by" not in driver.act(second, "cancel").expect(200)
    assert stops_of(driver, first) == ["-0"]
    assert stack.driver(town).take(second)["status"] == "accepted"
