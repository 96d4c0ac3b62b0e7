"""A driver near the end of a ride is offered, and holds, one next ride."""
import functools
import time

import psycopg2
import pytest

from harness.locks import holding_driver, in_order
from harness.next_trips import ETA_S, NextTrip, next_proposal, offer_next, propose
from harness.people import TARIFF, shifted
from harness.privacy import age, erase
from harness.rides import (ask_trip_svc, assign, let_pass, ride_in, set_online, stops_of,
                           unix_time)
from harness.waiting import eventually

EACH_ORDER = pytest.mark.parametrize("step", [1, -1], ids=["as_written", "reversed"])
FEES = {"tariff": {**TARIFF, "cancellation_fee": 500}}


@pytest.fixture(scope="module")
def town(stack):
    """dispatch-svc makes no next trips here, so that the tests can."""
    return stack.operator.new_town(FEES, next_trip_s=0, offer_s=120)


@pytest.fixture
def offered(stack, town):
    """Its driver then goes offline, so as not to be offered later tests' trips."""
    pair = NextTrip(stack, town)
    yield pair
    set_online(pair.driver, False)


@pytest.fixture
def held(offered):
    return offered.accept()


def standing(stack, driver):
    state = stack.sql("SELECT (trips.driver_states(ARRAY[%s], 1))[1]", driver.id)[0][0]
    return state["available"], state["carrying"]


def check_position(stack, trip):
    """Has trip-svc take its periodic look at the car now."""
    stack.sql("UPDATE trips.trips SET deadline_at = now(), heard_at = NULL WHERE id = %s",
              trip["id"])
    eventually(lambda: stack.sql("SELECT heard_at FROM trips.trips WHERE id = %s",
                                 trip["id"])[0][0])


def test_a_city_shows_the_defaults(stack):
    stack.operator.new_town(name="next-defaults")
    dispatch = stack.operator.get("/v1/cities/next-defaults").expect(200)["dispatch"]
    assert (dispatch["next_trip_s"], dispatch["planning_s"]) == (120, 180)


def test_a_next_trip_waits_for_the_first_ride_and_is_then_an_ordinary_one(stack, offered):
    driver, first = offered.driver, offered.first
    assert offered.offer["next_trip"] and len(offered.offer["stops"]) == 3
    trip = offered.accept().trip
    assert stops_of(driver, first, trip) == ["-0", "+1", "-1"]
    assert driver.get("/v1/trips/current").expect(200)["id"] == first["id"]
    assert offered.shown()["finishing_another_ride"]
    assert unix_time(trip["pickup_expected_at"]) == pytest.approx(time.time() + ETA_S, abs=30)
    assert offered.first_rider.trip(first) == first
    for person in driver, stack.operator:
        assert person.act(trip, "arrive").refusal == (409, "driver_busy")

    offered.complete_first().expect(200)
    assert not {"finishing_another_ride", "pickup_expected_at"} & set(offered.shown())
    assert driver.get("/v1/trips/current").expect(200)["id"] == trip["id"]
    for action in "arrive", "start", "complete":
        driver.act(trip, action).expect(200)


def test_geo_svc_is_told_of_a_last_ride_only_while_a_next_could_follow(stack, town, offered):
    driver = offered.driver
    assert standing(stack, driver) == (True, "last_ride")
    offered.accept()
    assert standing(stack, driver) == (False, "ride")
    offered.rider.act(offered.trip, "cancel").expect(200)
    assert standing(stack, driver) == (True, "last_ride")
    stack.operator.put(f"/v1/suspensions/{driver.id}", {}).expect(200)
    assert standing(stack, driver) == (False, "ride")
    stack.operator.delete(f"/v1/suspensions/{driver.id}").expect(200)
    set_online(driver, False)
    assert standing(stack, driver) == (False, "ride")
    assert standing(stack, ride_in(stack, town, "arrived")[1]) == (False, "ride")


def test_only_one_ordinary_ride_can_follow_and_only_a_ride_in_progress(stack, town, held):
    ride, pool = stack.rider().book(town), stack.rider().book(town, product="pool")
    waiting, carrying = (ride_in(stack, town, status)[1] for status in ("arrived", "in_progress"))
    pooler, pooled = ride_in(stack, town, "completed")[1], stack.rider().book(town, product="pool")
    assign(stack, pooled, pooler).expect(200)
    for action in "arrive", "start":
        pooler.act(pooled, action).expect(200)
    for wrong in ((held.driver, ride, 3, 4), (waiting, ride, 2, 3), (carrying, ride, 0, 1),
                  (carrying, ride, 0, 2), (carrying, pool), (pooler, ride)):
        assert propose(stack, next_proposal(*wrong))["made"] == 0
    assert assign(stack, ride, carrying).refusal == (409, "driver_busy")


@pytest.mark.parametrize("status", ["accepted", "arrived", "in_progress"])
def test_the_index_refuses_a_third_ride(stack, town, held, status):
    third = stack.rider().book(town)
    with pytest.raises(psycopg2.errors.UniqueViolation, match="one_ride_per_driver"):
        stack.sql("UPDATE trips.trips SET driver_id = %s, status = %s WHERE id = %s",
                  held.driver.id, status, third["id"])


@EACH_ORDER
def test_one_driver_accepts_two_next_trips_at_once(stack, step):
    town = stack.operator.new_town(mode="grab", offer_s=120)
    pair, other = NextTrip(stack, town), stack.rider().book(town)
    offers = [pair.offer, offer_next(stack, pair.driver, other)][::step]
    won, lost = in_order(holding_driver(stack, pair.driver),
                         *(functools.partial(pair.driver.answer, offer) for offer in offers))
    assert lost.refusal == (409, "driver_busy")
    assert stops_of(pair.driver, pair.first, won.expect(200)) == ["-0", "+1", "-1"]


@EACH_ORDER
@pytest.mark.parametrize("end", ["complete_first", "cancel_first"])
def test_accept_against_the_end_of_the_first_ride(stack, offered, end, step):
    calls = [offered.answer, getattr(offered, end)]
    accepted, ended = in_order(holding_driver(stack, offered.driver), *calls[::step])[::step]
    ended.expect(200)
    assert ("finishing_another_ride" in accepted.expect(200)) == (step == 1)
    assert stops_of(offered.driver, offered.trip) == ["+0", "-0"]
    offered.driver.act(offered.trip, "arrive").expect(200)


def test_an_offer_becomes_an_ordinary_one_when_the_first_ride_ends(stack, offered):
    offered.complete_first().expect(200)
    offer, = offered.driver.state()["offers"]
    assert offer["id"] == offered.offer["id"] and not {"next_trip", "stops"} & set(offer)
    assert stack.flagfall("check").returncode == 0


@pytest.mark.parametrize("who, action, status", [
    ("rider", "cancel", "canceled"), ("driver", "cancel", "searching"),
    ("operator", "unassign", "searching")])
def test_ending_the_next_trip_leaves_the_first_and_costs_nothing(stack, held, who, action, status):
    let_pass(stack, held.trip, 200)
    person = stack.operator if who == "operator" else getattr(held, who)
    trip = person.act(held.trip, action).expect(200)
    assert trip["status"] == status
    assert not {"cancellation_fee", "finishing_another_ride", "pickup_expected_at"} & set(trip)
    assert stops_of(held.driver, held.first) == ["-0"]
    assert held.first_rider.trip(held.first) == held.first


def test_a_silent_driver_loses_the_next_trip(stack, held):
    stack.sql("""UPDATE trips.trips SET dispatch = dispatch || '{"silence_s": 1}',
                 deadline_at = now() WHERE id = %s""", held.trip["id"])
    held.rider.await_status(held.trip, "searching")
    assert stops_of(held.driver, held.first) == ["-0"]


@pytest.mark.parametrize("free_s, moves_m, fee", [(100, 0, None), (130, 0, 500), (130, 2000, None)])
def test_a_fee_goes_only_by_what_the_car_did_once_free(stack, town, held, free_s, moves_m, fee):
    held.driver.report(shifted(town, -2000))
    check_position(stack, held.trip)
    held.cancel_first().expect(200)
    let_pass(stack, held.trip, 300)
    let_pass(stack, held.first, free_s)
    check_position(stack, held.trip)
    if moves_m:
        stack.sql("""UPDATE trips.trips SET billing = jsonb_set(
                         billing, '{set_off_m}', to_jsonb((billing -> 'set_off_m')::float8 - %s))
                     WHERE id = %s""", moves_m, held.trip["id"])
        check_position(stack, held.trip)
    assert held.rider.act(held.trip, "cancel").expect(200).get("cancellation_fee") == fee


def test_no_fee_is_owed_for_a_car_that_is_known_to_be_far_behind_its_promise(stack, held):
    eventually(lambda: held.review(arrival_s=ETA_S + 600)
               or unix_time(held.shown()["pickup_expected_at"]) > time.time() + ETA_S + 500)
    held.cancel_first().expect(200)
    let_pass(stack, held.trip, 300)
    let_pass(stack, held.first, 130)
    assert "cancellation_fee" not in held.rider.act(held.trip, "cancel").expect(200)


def test_the_second_rider_sees_nothing_of_the_car_until_it_is_free(stack, town, held):
    def alarm_position():
        return held.rider.act(held.trip, "sos").expect(201)["position"]

    path, there = f"/v1/trips/{held.trip['id']}/stream", shifted(town, 2950)
    held.driver.report(shifted(town, 2900))
    with held.rider.stream(path, 2) as stream, stack.operator.stream(path) as watched:
        events = iter(stream)
        assert next(events).data == {"finishing_another_ride": True,
                                     "pickup_expected_at": held.trip["pickup_expected_at"]}
        watched.until(lambda event: event.name == "position")
        assert alarm_position() is None

        held.cancel_first().expect(200)
        eta = next(event for event in events if not event.data.get("finishing_another_ride"))
        assert eta.data == {"finishing_another_ride": False, "pickup_expected_at": None}
        assert alarm_position() is None
        with stack.operator.stream(path) as again:  # A look at the old fix has been and gone.
            again.until(lambda event: event.name == "position")
        held.driver.report(there)
        assert next(events).data["lat"] == there["lat"]
    assert alarm_position() == there


@pytest.mark.parametrize("first_ends", [True, False])
def test_erasing_the_second_rider_leaves_the_first_riders_trail(stack, town, held, first_ends):
    def fixes_kept():
        return stack.sql("""SELECT count(*) FROM geo.trails, geo.trail_fixes(fixes)
                            WHERE driver_id = %s""", held.driver.id) == [(1,)]

    age(stack, held.first)
    age(stack, held.trip)
    let_pass(stack, held.first, 1)
    held.driver.report(town, at=time.time() - 200)
    eventually(fixes_kept)
    if first_ends:
        held.cancel_first().expect(200)
        let_pass(stack, held.first, 150)
    held.rider.act(held.trip, "cancel").expect(200)
    let_pass(stack, held.trip, 100)
    erase(stack, held.rider, write_off=True).expect(200)
    assert fixes_kept()


def test_a_car_with_a_next_trip_counts_once_and_is_not_about_to_be_free(stack):
    def arrivals():
        return ask_trip_svc(stack, "demand", city=city, window_s=600, limit=9).json["arrivals"]

    pair = NextTrip(stack, stack.operator.new_town())
    city = pair.first["city"]
    assert len(arrivals()) == 1
    pair.accept()
    assert arrivals() == []
    (census,), = stack.sql("SELECT body FROM trips.census('{}')")
    assert census["cities"][city]["drivers_on_trips"] == 1


def test_a_next_trip_is_stuck_half_an_hour_after_its_promise(stack, held):
    def is_stuck():
        return stack.operator.get("/v1/trips", stuck="true", rider_id=held.rider.id).json["trips"]

    let_pass(stack, held.trip, 1800 + ETA_S - 60)
    assert not is_stuck()
    let_pass(stack, held.trip, 120)
    assert is_stuck()
