"""Rounds review next trips and accepted bookings, and may take them from a late driver."""
import json
import time

import pytest

from harness.locks import holding, holding_driver, holding_trip
from harness.market import moment
from harness.next_trips import ETA_S, NextTrip, propose
from harness.rides import assign, idle_driver, set_online, stops_of, unix_time
from harness.waiting import eventually


@pytest.fixture(scope="module")
def town(stack):
    return stack.operator.new_town(offer_s=120)


@pytest.fixture
def held(stack, town):
    return NextTrip(stack, town).accept()


@pytest.fixture
def booking(stack, town):
    """A driver, and the ride for 15 minutes from now that they have been assigned."""
    rider, driver = stack.rider(), idle_driver(stack)
    trip = rider.book(town, pickup_at=moment(900))
    rider.await_status(trip, "searching")
    return driver, assign(stack, trip, driver).expect(200)


def giving_up(trip):
    return {"trip_id": trip["id"], "version": trip["version"], "arrival_s": 2000, "give_up": True}


def holding_give_up(stack, trip):
    """The give-up has taken its step, and commits when the block ends."""
    return holding(stack, """SELECT FROM trips.trips WHERE id = %s FOR NO KEY UPDATE;
                             SELECT trips.offers_create(%s)""",
                   trip["id"], json.dumps({"proposals": [giving_up(trip)]}), commits=True)


def rounds_with(stack, trip, *commands):
    """The trip, or None, in each of these rounds, from when its review is due. None is kept."""
    with stack.database() as database, database.cursor() as cursor:
        cursor.execute("""LOCK trips.leases IN EXCLUSIVE MODE; DELETE FROM trips.leases;
                          UPDATE trips.trips SET paused_until = NULL WHERE id = %s""",
                       (trip["id"],))
        found = []
        for command in commands:
            cursor.execute("SELECT body FROM trips.round_read(%s)",
                           (json.dumps({"holder": "test", "limit": 500, **command}),))
            found.append({each["id"]: each for each in cursor.fetchone()[0]["trips"]}
                         .get(trip["id"]))
        return found


def test_a_round_lists_a_next_trip_once_and_not_among_newcomers(stack, held):
    newcomers, listed, again = rounds_with(stack, held.trip, {"newcomers": True}, {}, {})
    assert newcomers is None and again is None
    assert (listed["holder"], listed["version"]) == (held.driver.id, 2)
    assert listed["promised_s"] == pytest.approx(ETA_S, abs=30)
    held.complete_first().expect(200)
    assert rounds_with(stack, held.trip, {}) == [None]


def test_a_round_lists_a_booking_until_its_driver_arrives(stack, booking):
    driver, trip = booking
    assert rounds_with(stack, trip, {})[0]["promised_s"] == pytest.approx(900, abs=30)
    driver.act(trip, "arrive").expect(200)
    assert rounds_with(stack, trip, {}) == [None]


def test_a_review_tells_the_rider_the_new_time_and_keeps_the_promise(stack, held):
    with held.rider.stream(f"/v1/trips/{held.trip['id']}/stream", 2) as stream:
        stream.until(lambda event: event.name == "eta")
        eventually(lambda: held.review() or held.shown() != held.trip)
        event = next(iter(stream))
    trip = held.shown()
    assert (event.name, event.data["pickup_expected_at"]) == ("eta", trip["pickup_expected_at"])
    assert unix_time(trip["pickup_expected_at"]) == pytest.approx(time.time() + 900, abs=30)
    assert trip["version"] == 2
    assert rounds_with(stack, trip, {})[0]["promised_s"] == pytest.approx(ETA_S, abs=30)


def test_the_time_of_a_driver_who_cannot_be_found_stands_until_it_has_passed(stack, held):
    def is_reviewed_to(when):
        propose(stack, {"trip_id": held.trip["id"], "version": 2, "give_up": False})
        return unix_time(held.shown()["pickup_expected_at"]) == pytest.approx(when, abs=30)

    assert is_reviewed_to(time.time() + ETA_S)
    stack.sql("UPDATE trips.trips SET pickup_expected_at = now() - interval '1 hour' WHERE id = %s",
              held.trip["id"])
    eventually(lambda: is_reviewed_to(time.time()))


def test_giving_up_restarts_the_search_and_costs_the_driver_nothing(stack, held):
    with stack.database() as database, database.cursor() as cursor:
        standing = "SELECT idle_since FROM trips.drivers WHERE id = %(driver)s"
        cursor.execute(f"""
            SELECT FROM trips.trips WHERE id = %(trip)s FOR NO KEY UPDATE;
            CREATE TEMP TABLE before AS {standing}; SELECT trips.offers_create(%(round)s);
            SELECT ({standing}) = (TABLE before), ends_turn FROM trips.outbox
            WHERE driver_id = %(driver)s ORDER BY id DESC LIMIT 1
            """, {"driver": held.driver.id, "trip": held.trip["id"],
                  "round": json.dumps({"proposals": [giving_up(held.trip)]})})
        assert cursor.fetchone() == (True, False)

    held.review(give_up=True, version=1)
    assert held.shown() == held.trip
    eventually(lambda: held.review(give_up=True) or held.shown()["status"] == "searching")
    last = stack.operator.events(held.trip)[-1]
    assert (last["action"], last["actor"]) == ("unassign", "timer") and "late" in last["reason"]
    assert stops_of(held.driver, held.first) == ["-0"]
    other = stack.driver(held.trip["pickup"])
    assert "finishing_another_ride" not in other.take(held.trip)


def test_a_driver_who_goes_offline_keeps_the_next_trip(held):
    set_online(held.driver, False)
    assert held.shown() == held.trip


def test_give_up_before_complete(stack, held):
    with holding_give_up(stack, held.trip) as queue:
        completed = queue(held.complete_first)
    completed.result().expect(200)
    assert (held.shown()["status"], stops_of(held.driver)) == ("searching", [])


def test_complete_before_give_up(stack, held):
    with holding_driver(stack, held.driver) as queue:
        completed = queue(held.complete_first)
        held.review(give_up=True)
    completed.result().expect(200)
    held.review(give_up=True)
    assert stops_of(held.driver, held.trip) == ["+0", "-0"]


def test_give_up_before_arrive(stack, booking):
    driver, trip = booking
    with holding_give_up(stack, trip) as queue:
        arrived = queue(lambda: driver.act(trip, "arrive"))
    assert arrived.result().refusal == (404, "not_found")
    assert (stack.operator.trip(trip)["status"], stops_of(driver)) == ("searching", [])


def test_arrive_before_give_up(stack, booking):
    driver, trip = booking
    with holding_trip(stack, trip) as queue:
        arrived = queue(lambda: driver.act(trip, "arrive"))
        propose(stack, giving_up(trip))
    propose(stack, giving_up(trip), giving_up(arrived.result().expect(200)))
    assert stack.operator.trip(trip)["status"] == "arrived"
