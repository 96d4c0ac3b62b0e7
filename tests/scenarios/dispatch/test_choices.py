"""Whom dispatch-svc chooses when more than distance counts, and the reason that it gives."""
import json
import time

import pytest

from harness.geo import city_at, distance_m
from harness.market import moment
from harness.people import shifted
from harness.rides import await_round, match_of, offered, set_online, unix_time
from harness.waiting import eventually
from harness.zones import put_zone


def first_offered(stack, trip):
    return eventually(lambda: offered(stack, trip))[0]


def finishing_driver(stack, town):
    """Has a rider aboard, 200 m from a drop-off at the town's centre."""
    start = shifted(town, -3000)
    driver = stack.driver(start)
    ride = driver.take(stack.rider().book(start, dropoff=town), "arrive", "start")
    driver.report(shifted(town, -200))
    eventually(lambda: not stack.sql("SELECT 1 FROM trips.outbox WHERE driver_id = %s", driver.id))
    return driver, ride


def test_a_car_that_is_finishing_a_ride_is_chosen_if_it_is_sooner(stack, town):
    finishing, _ = finishing_driver(stack, town)
    stack.driver(shifted(town, 1500))
    trip = finishing.take(stack.rider().book(shifted(town, 100)))
    match = match_of(stack, trip)
    assert match["reason"] == "next_trip" and match["pickup_eta_s"] == pytest.approx(83, abs=6)
    assert trip["finishing_another_ride"]


def test_a_next_trip_goes_to_another_car_if_the_first_ride_drags_on(stack):
    town = stack.operator.new_town(search_s=30, offer_s=2)
    finishing, ride = finishing_driver(stack, town)
    rider = stack.rider()
    trip = finishing.take(rider.book(shifted(town, 100)))
    finishing.report(shifted(town, -1500))
    eventually(lambda: unix_time(rider.trip(trip)["pickup_expected_at"]) > time.time() + 400)
    assert rider.trip(trip)["driver_id"] == finishing.id

    other = stack.driver(shifted(town, 300))
    other.answer(other.await_offer(trip), "decline").expect(200)
    assert [each["id"] for each in finishing.state()["trips"]] == [ride["id"]]
    finishing.step(ride, "complete").expect(200)
    assert "finishing_another_ride" not in finishing.take(trip)


def test_a_near_car_that_is_going_home_hides_no_finishing_car(stack, town):
    finishing, _ = finishing_driver(stack, town)
    leaving = stack.driver(shifted(town, 120))
    leaving.put("/v1/drivers/me/home", shifted(town, -9000)).expect(200)
    assert first_offered(stack, stack.rider().book(shifted(town, 100))) == finishing.id


def test_of_two_nearly_as_near_the_driver_who_has_waited_goes_first(stack, town):
    fresh, patient = stack.driver(shifted(town, 300)), stack.driver(shifted(town, -320))
    for driver in (fresh, patient):
        set_online(driver)
    stack.sql("UPDATE trips.drivers SET idle_since = now() - interval '30 minutes' WHERE id = %s",
              patient.id)
    trip = patient.take(stack.rider().book(town))
    assert offered(stack, trip) == [patient.id]
    assert match_of(stack, trip)["reason"] == "waited_longest"


def test_a_driver_who_keeps_declining_is_asked_after_one_a_little_further(stack, town):
    rider, choosy = stack.rider(), stack.driver(shifted(town, 300))
    for _ in range(6):
        trip = rider.book(town)
        offer = choosy.await_offer(trip)
        stack.sql("UPDATE trips.offers SET created_at = now() - interval '12 s' WHERE id = %s",
                  offer["id"])
        choosy.answer(offer, "decline").expect(200)
        rider.act(trip, "cancel").expect(200)
    willing = stack.driver(shifted(town, -340))
    trip = willing.take(rider.book(town))
    assert offered(stack, trip) == [willing.id]
    assert match_of(stack, trip)["reason"] == "likelier_to_accept"


@pytest.mark.parametrize("queues", [False, True])
def test_a_driver_going_home_is_offered_only_trips_that_way(stack, town, queues):
    if queues:
        put_zone(stack, town)
    leaving = stack.driver(shifted(town, 50))
    eventually(lambda: bool(leaving.report().get("queues")) == queues)
    other = stack.driver(shifted(town, 400))
    eventually(lambda: bool(other.report().get("queues")) == queues)
    leaving.put("/v1/drivers/me/home", shifted(town, 20000)).expect(200)
    rider = stack.rider()
    away = rider.book(town, dropoff=shifted(town, -3000))
    assert first_offered(stack, away) == other.id
    rider.act(away, "cancel").expect(200)
    assert first_offered(stack, rider.book(town, dropoff=shifted(town, 3000))) == leaving.id


def booking_of(stack, town, driver):
    """Due in half an hour. Its search has yet to begin."""
    trip = stack.rider().book(town, pickup_at=moment(1800))
    return driver.act(trip, "claim").expect(200)


def bring_forward(stack, trip, in_s):
    stack.sql("""UPDATE trips.trips SET ready_at = now() + %s * interval '1 s', paused_until = NULL,
                     deadline_at = CASE status WHEN 'scheduled' THEN now() ELSE deadline_at END
                 WHERE id = %s""", in_s, trip["id"])


def test_a_reserved_driver_is_kept_free_and_then_offered_the_booking(stack, town):
    reserved = stack.driver(shifted(town, 900))
    booking = booking_of(stack, town, reserved)
    long_ride = stack.rider().book(town, dropoff=shifted(town, -5000))
    await_round(stack)
    assert offered(stack, long_ride) == []
    stack.operator.act(long_ride, "cancel").expect(200)

    stack.driver(town)
    bring_forward(stack, booking, 400)
    assert first_offered(stack, booking) == reserved.id
    assert match_of(stack, reserved.take(booking))["reason"] == "booked"


@pytest.mark.parametrize("trouble", ["offline", "far"])
def test_another_driver_is_found_if_the_reserved_one_cannot_come(stack, town, trouble):
    reserved = stack.driver(shifted(town, 5000 if trouble == "far" else 100))
    other, booking = stack.driver(shifted(town, 600)), booking_of(stack, town, reserved)
    set_online(reserved, trouble != "offline")
    bring_forward(stack, booking, 400)
    assert first_offered(stack, booking) == other.id


def test_idle_cars_are_sent_where_riders_were_at_this_time_last_week(stack):
    town = stack.operator.new_town({"demand": {"window_s": 10}}, travel_factor=1 / 60)
    driver = stack.driver(shifted(town, -1500))
    city = city_at(stack.operator, town)
    stack.sql("""
        INSERT INTO trips.trips (id, status, version, rider_id, city, ride, dispatch, billing,
                                 created_at, status_since, fare, currency, fare_lines)
        SELECT flagfall.least_id(at), 'expired', 1, 'past-' || n, id, %s, '{}', '{}', at, at,
               0, 'USD', '{}'
        FROM geo.cities, generate_series(1, 60) AS n,
             timezone(settings ->> 'timezone', timezone(settings ->> 'timezone', now())
                      - interval '7 days' + n * interval '1 s') AS at
        WHERE id = %s""", json.dumps({"pickup": town}), city)
    try:
        assert distance_m(eventually(lambda: driver.report().get("advice")), town) < 150
    finally:
        stack.sql("DELETE FROM trips.trips WHERE city = %s", city)
