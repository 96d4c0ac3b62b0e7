"""Rides for a later time."""
import datetime
import time
import zoneinfo

import pytest

from harness.locks import holding
from harness.market import moment
from harness.people import TARIFF, shifted
from harness.rides import assign, await_round, idle_driver, offered, receipt_of, ride_in, unix_time
from harness.waiting import eventually

NEW_YORK = zoneinfo.ZoneInfo("America/New_York")


def next_change(hours):
    """The next day on which New York's clocks move by so much."""
    noon = datetime.datetime.now(NEW_YORK).replace(hour=12)
    days = [noon + datetime.timedelta(days=ahead) for ahead in range(366)]
    found = [after.date() for before, after in zip(days, days[1:])
             if after.utcoffset() - before.utcoffset() == datetime.timedelta(hours=hours)]
    return found[0] if found else pytest.skip("that is further off than a booking may be")


@pytest.fixture
def new_york(stack):
    return stack.operator.new_town({"timezone": NEW_YORK.key})


def request(rider, town, pickup_at, **extras):
    return rider.post("/v1/ride-requests", rider.ride(town, pickup_at=pickup_at, **extras))


def starts_at(stack, trip):
    return stack.sql("SELECT deadline_at FROM trips.trips WHERE id = %s",
                     trip["id"])[0][0].timestamp()


def test_the_hour_that_clocks_skip_is_refused_and_those_around_it_are_right(stack, new_york):
    rider, day = stack.rider(), next_change(+1)
    assert "skipped" in request(rider, new_york, f"{day}T02:30").expect(422)["detail"]
    before, after = (rider.book(new_york, pickup_at=f"{day}T{at}") for at in ("01:55", "03:05"))
    assert (before["pickup_at"], after["pickup_at"]) == (f"{day}T06:55:00.000Z",
                                                         f"{day}T07:05:00.000Z")
    assert (after["status"], after["pickup_local"]) == ("scheduled", f"{day}T03:05:00-04:00")
    assert starts_at(stack, after) == unix_time(f"{day}T01:45:00-05:00")


def test_the_hour_that_comes_twice_needs_an_offset(stack, new_york):
    rider, day = stack.rider(), next_change(-1)
    assert "comes twice" in request(rider, new_york, f"{day}T01:30").expect(422)["detail"]
    for offset, utc in (("-04:00", "05:30"), ("-05:00", "06:30")):
        trip = rider.book(new_york, pickup_at=f"{day}T01:30{offset}")
        assert trip["pickup_at"] == f"{day}T{utc}:00.000Z"


def test_what_cannot_be_booked(stack, town):
    rider = stack.rider()
    for pickup_at, said in [(moment(-600), "366 days"), (moment(367 * 86400), "366 days"),
                            ("tomorrow", "must be like")]:
        assert said in request(rider, town, pickup_at).expect(422)["detail"]
    assert "not shared" in request(rider, town, moment(7200), product="pool").expect(422)["detail"]
    quote = rider.post("/v1/quotes", rider.ride(town, pickup_at=moment(7200))).expect(200)
    assert request(rider, town, None, quote_id=quote["id"]).refusal == (422, "quote_invalid")


def test_a_rider_has_up_to_twenty_bookings_beside_a_ride(stack, town):
    rider = stack.rider()
    booked = [rider.book(town, pickup_at=moment(7200)) for _ in range(20)]
    assert request(rider, town, moment(7200)).refusal == (409, "limit_reached")
    rider.get("/v1/trips/current").expect(404)
    now = rider.book(town)
    assert rider.get("/v1/trips/current").expect(200)["id"] == now["id"]
    rider.act(booked[0], "cancel").expect(200)
    assert len(rider.get("/v1/trips", status="scheduled").expect(200)["trips"]) == 19


def test_a_car_is_sent_when_it_must_leave_to_be_there_in_good_time(stack):
    town = stack.operator.new_town(max_radius_m=3000)
    driver = stack.driver(shifted(town, 1000))
    later = stack.rider().book(town, pickup_at=moment(1100))
    stack.operator.await_status(later, "searching")
    await_round(stack)
    assert offered(stack, later) == []

    rider = stack.rider()
    drive_s = rider.post("/v1/quotes", rider.ride(town)).expect(200)["pickup_eta_s"]
    soon = rider.book(town, pickup_at=moment(drive_s + 280))
    assert driver.take(soon)["pickup_at"] == soon["pickup_at"]


def test_a_driver_who_is_early_waits_for_nothing(stack):
    tariff = {**TARIFF, "waiting_per_minute": 6000, "free_waiting_s": 0}
    town = stack.operator.new_town({"tariff": tariff}, no_show_s=0)
    rider, driver = stack.rider(), idle_driver(stack)
    trip = rider.book(town, pickup_at=moment(600))
    rider.await_status(trip, "searching")
    assign(stack, trip, driver).expect(200)
    driver.act(trip, "arrive").expect(200)
    assert driver.act(trip, "no-show").refusal == (409, "too_early")
    stack.sql("UPDATE trips.trips SET status_since = status_since - interval '5 s' WHERE id = %s",
              trip["id"])
    for action in ("start", "complete"):
        driver.act(trip, action).expect(200)
    assert "waiting" not in receipt_of(rider, trip)


def test_a_booking_that_falls_due_mid_ride_waits_and_holds_up_no_other(stack, town):
    rider, driver, ride = ride_in(stack, town, "in_progress")
    with holding(stack, "UPDATE trips.trips SET heard_at = NULL WHERE id = %s", ride["id"]):
        booking = rider.book(town, pickup_at=moment(60))
        other = stack.rider().book(town, pickup_at=moment(60))
        stack.operator.await_status(other, "searching")
    assert rider.trip(booking)["status"] == "scheduled"
    driver.act(ride, "complete").expect(200)
    rider.await_status(booking, "searching")


def test_a_booking_that_falls_due_while_all_is_down_starts_afterwards(own_stack):
    town, rider = own_stack.operator.new_town(), own_stack.rider()
    trip = rider.book(town, pickup_at=moment(1202))
    for name in ("trip-svc", "dispatch-svc"):
        own_stack.kill(name)
    own_stack.redis().flushall()
    eventually(lambda: time.time() > unix_time(trip["pickup_at"]) - 1200)
    own_stack.up()
    rider.await_status(trip, "searching")
    assert [event["action"] for event in rider.events(trip)] == ["request", "release"]
