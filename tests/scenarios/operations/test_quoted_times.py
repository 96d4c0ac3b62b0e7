"""Which rides show how long a way really takes, and how the quotes compare with them."""
import datetime
import math
import re
import zoneinfo

import pytest

from harness.client import Client
from harness.people import shifted
from harness.privacy import age, erase
from harness.rides import assign, idle_driver, let_pass, ride_in, unix_time
from harness.trails import Ride, metered_town
from harness.waiting import eventually

EPOCH = "1970-01-01T00:00:00Z"


def timed_rides(stack, trip, after=EPOCH, most=100):
    """Those of the trip's city, by their riders' ids."""
    rows = stack.sql("SELECT to_jsonb(ride) FROM trips.timed_rides(%s, %s, %s) AS ride",
                     trip["city"], after, most)
    return {ride["rider_id"]: ride for ride, in rows}


def ride_lasting(stack, town, seconds):
    return Ride(stack, town, seconds).complete()


def quoted_times(stack, city):
    return stack.operator.get("/v1/quoted-times", city=city).expect(200)


def gauge(stack, name):
    text = Client(stack.url("trip-svc")).get("/metrics").text
    return float(re.search(rf"^flagfall_{name} (\S+)$", text, re.MULTILINE)[1])


def test_timed_rides_come_oldest_first_from_where_the_last_call_ended(stack, town):
    trips = [ride_lasting(stack, town, seconds) for seconds in (300, 500, 700)]
    ride_lasting(stack, stack.operator.new_town(), 300)

    first, second = timed_rides(stack, trips[0], most=2).values()
    third, = timed_rides(stack, trips[0], after=second["ended_at"]).values()
    for ride, trip, seconds in zip((first, second, third), trips, (300, 500, 700)):
        assert seconds <= ride["duration_s"] < seconds + 60
        assert (ride["quoted_s"], ride["driven_m"]) == (trip["duration_s"], None)
        assert all(ride[name] == trip[name] for name in ("driver_id", "pickup", "dropoff"))


def test_a_timed_ride_ends_at_its_drop_off_and_has_the_meters_distance(stack):
    ride = Ride(stack, metered_town(stack), 600)
    ride.send(ride.drive(0, 600))
    at = datetime.datetime.fromtimestamp(ride.began + 301, datetime.timezone.utc)
    ride.driver.act(ride.trip, "complete", {"dropped_off_at": at.isoformat()}).expect(200)
    ride.await_receipt()

    timed = timed_rides(stack, ride.trip)[ride.rider.id]
    assert (timed["duration_s"], timed["driven_m"]) == (pytest.approx(301, abs=0.1), 3000)


def test_rides_whose_time_may_mislead_are_not_timed(stack, town):
    seen = Ride(stack, town, 300, stack.driver(town))
    seen.send(seen.drive(0, 300))
    seen.complete()

    early = Ride(stack, town, 30, stack.driver(town))
    early.send(early.drive(0, 30))
    early.complete()
    elsewhere = Ride(stack, town, 400, stack.driver(town))
    elsewhere.send([elsewhere.fix(at_s, 0, 12 * at_s) for at_s in range(0, 401, 10)])
    elsewhere.complete()
    stack.operator.act(Ride(stack, town, 7200).trip, "complete").expect(200)
    ride_in(stack, town, "canceled")

    pooled = stack.rider().book(shifted(town, east_m=9000), product="pool")
    overruled = stack.rider().book(shifted(town, east_m=-9000))
    for trip, starter in ((pooled, None), (overruled, stack.operator)):
        driver = idle_driver(stack)
        assign(stack, trip, driver).expect(200)
        driver.act(trip, "arrive").expect(200)
        (starter or driver).act(trip, "start").expect(200)
        let_pass(stack, trip, 300)
        driver.act(trip, "complete").expect(200)

    assert list(timed_rides(stack, seen.trip)) == [seen.rider.id]


def test_an_erased_ride_is_not_timed(stack, town):
    ride = Ride(stack, town, 300)
    age(stack, ride.complete())
    assert len(timed_rides(stack, ride.trip)) == 1
    erase(stack, ride.rider, write_off=True).expect(200)
    assert timed_rides(stack, ride.trip) == {}


def test_quotes_are_compared_with_real_times_by_the_citys_hour(stack):
    town = stack.operator.new_town({"timezone": "Asia/Kathmandu"}, name="timed")
    assert quoted_times(stack, "timed") | {"since": 0} == {
        "city": "timed", "since": 0, "rides": 0, "median_error": None, "median_bias": None,
        "hours": []}
    quoted_s = stack.rider().post("/v1/quotes", stack.rider().ride(town)).json["duration_s"]
    # The quotes are 60% too long, 20% too short and 50% too short. The last ride is too old.
    trips = [ride_lasting(stack, town, quoted_s / share) for share in (1.6, 0.8, 0.5, 1)]
    for trip, hours_ago in zip(trips, (0, 3, 6, 8 * 24)):
        let_pass(stack, trip, hours_ago * 3600)

    def hour_of(trip):
        start, = (event for event in stack.operator.events(trip) if event["action"] == "start")
        zone = zoneinfo.ZoneInfo("Asia/Kathmandu")
        return datetime.datetime.fromtimestamp(unix_time(start["at"]), zone).hour

    figures = quoted_times(stack, "timed")
    assert ([figures[name] for name in ("rides", "median_error", "median_bias")]
            == pytest.approx([3, 0.5, -0.2], abs=0.05))
    assert {hour["hour"]: hour["median_bias"] for hour in figures["hours"]} == pytest.approx(
        dict(zip(map(hour_of, trips), (0.6, -0.2, -0.5))), abs=0.05)
    assert stack.operator.get("/v1/quoted-times", city="nowhere").refusal == (422, "invalid_input")
    assert stack.rider().get("/v1/quoted-times", city="timed").status == 403


def test_the_gauges_have_no_median_until_there_is_a_ride(own_stack):
    eventually(lambda: gauge(own_stack, "timed_rides") == 0)
    assert math.isnan(gauge(own_stack, "quoted_time_error_ratio"))
    trip = ride_lasting(own_stack, own_stack.operator.new_town(), 1000)
    own_stack.kill("trip-svc")  # It counts as it starts, which saves waiting for the next count.
    own_stack.up()
    eventually(lambda: gauge(own_stack, "timed_rides") == 1)
    bias = trip["duration_s"] / 1000 - 1
    assert [gauge(own_stack, f"quoted_time_{name}_ratio")
            for name in ("bias", "error")] == pytest.approx([bias, -bias], abs=0.05)
