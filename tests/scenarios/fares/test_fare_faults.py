"""A passing failure never becomes a lasting wrong fare."""
import signal

import pytest

from harness.people import shifted
from harness.stores import acknowledged
from harness.trails import Ride, metered_town
from harness.waiting import eventually

SETTINGS = {"rate_limit": 10000, "rate_burst": 10000}


def test_a_fare_waits_for_geo_svc_and_is_then_settled_by_the_trail(faulty_stack):
    stack = faulty_stack
    ride = Ride(stack, metered_town(stack), 100)
    ride.send(ride.drive(0, 100))
    stack.kill("geo-svc", signal.SIGTERM)
    done = ride.complete()
    assert (done["status"], done["fare_pending"]) == ("completed", True)
    assert ride.receipt().refusal == (409, "fare_pending")
    assert stack.flagfall("check").returncode == 0

    stack.kill("trip-svc")
    stack.up()
    receipt, settled = ride.await_receipt(), ride.rider.trip(done)
    assert receipt["meter"]["distance_m"] == 1000 and receipt["ended_at"] == done["updated_at"]
    assert "fare_pending" not in settled and settled["fare"]["amount"] == receipt["total"]
    assert ride.rider.events(done)[-1]["action"] == "settle"


def test_a_fare_waits_for_a_silent_copy_that_holds_part_of_its_trail(faulty_stack):
    stack = faulty_stack
    ride = Ride(stack, metered_town(stack), 100)
    other, geo_copy = stack.start_copy("geo-svc")
    url, _ = stack.start_copy("trip-svc", geo_url=f"{stack.url('geo-svc')},{other}")
    ride.send([*ride.drive(0, 30), *ride.drive(70, 100)])
    with stack.database() as database, database.cursor() as cursor, stack.frozen("trip-svc"):
        cursor.execute("LOCK geo.trails IN SHARE MODE")
        # The first fix's flush waits for the lock, so the second stays in that copy's memory.
        for fix in (ride.fix(30, 300), ride.fix(50, 500, 210)):
            ride.send([fix], ride.driver.via(other))
        geo_copy.send_signal(signal.SIGSTOP)
        assert ride.driver.via(url).act(ride.trip, "complete").expect(200)["fare_pending"]
        geo_copy.send_signal(signal.SIGCONT)
        ride.rider = ride.rider.via(url)
        assert ride.await_receipt()["meter"]["distance_m"] == 1180


@pytest.mark.parametrize("seen_s, filled_m", [((0, 50), 3350), ((250, 300), 3350)],
                         ids=["stops early", "starts late"])
def test_a_trail_that_does_not_cover_the_ride_is_filled_in(stack, seen_s, filled_m):
    ride = Ride(stack, metered_town(stack), 300)
    ride.send(ride.drive(*seen_s))
    ride.complete()
    receipt = ride.receipt().json
    assert receipt["meter"]["distance_from"] == "partial" and "GPS" in receipt["note"]
    assert receipt["meter"]["filled_m"] == pytest.approx(filled_m, abs=2)
    assert receipt["meter"]["distance_m"] == receipt["meter"]["filled_m"] + 500


def ways(ride):
    """Fixes of the 300 s of a ride, as phones send them, and the metres that each comes to."""
    standing = [ride.fix(at_s, 500) for at_s in range(60, 101, 10)]
    poor = {"accuracy_m": 120}
    return {
        "dies at a red light": ([*ride.drive(0, 50), *standing], 3500),
        "freezes": ([*ride.drive(0, 50), *[ride.fix(at_s, 500) for at_s in range(60, 201, 10)],
                     *ride.drive(210, 300)], 3000),
        "freezes at speed": ([*ride.drive(0, 50), *[ride.fix(at_s, 500, speed_mps=10)
                                                    for at_s in range(60, 301, 10)]], 3850),
        "is poor, and stands": ([ride.fix(at_s, 0, **poor) for at_s in range(0, 301, 10)], 0),
        "is poor, and drives": ([{**fix, **poor} for fix in ride.drive(0, 300)], 4020),
        "has a twin at home": ([*ride.drive(0, 300), *[ride.fix(at_s + 0.5, 0, 30000)
                                                       for at_s in range(0, 300, 4)]], 3000),
        "gives no times": ([shifted(ride.town, 100 * step) for step in range(31)], 4020)}


@pytest.mark.parametrize("phone", [
    "dies at a red light", "freezes", "freezes at speed", "is poor, and stands",
    "is poor, and drives", "has a twin at home", "gives no times"])
def test_the_meter_comes_near_the_way_with_a_phone_that(stack, phone):
    ride = Ride(stack, metered_town(stack), 300)
    fixes, metres = ways(ride)[phone]
    ride.send(fixes)
    ride.complete()
    assert ride.receipt().json["meter"]["distance_m"] == pytest.approx(metres, rel=0.1)


def test_a_fare_waits_for_the_fixes_that_redis_was_down_for(faulty_stack):
    stack = faulty_stack
    ride = Ride(stack, metered_town(stack), 100)
    ride.send([ride.fix(at_s, 0) for at_s in (0, 4, 8)])
    stack.kill("redis")
    assert ride.complete()["fare_pending"]
    stack.up()
    acknowledged(ride.driver, [ride.fix(at_s, 0, 10 * at_s) for at_s in range(10, 101, 10)])
    assert ride.await_receipt()["meter"] == {
        "distance_m": 1000, "duration_s": pytest.approx(100, abs=15), "distance_from": "trail"}


def test_a_long_trail_is_measured_whole_and_drawn_with_few_points(own_stack):
    ride = Ride(own_stack)
    ride.send([ride.fix(4 * step, 50 * step) for step in range(5001)])
    trail = ride.trail()
    assert trail["properties"]["distance_m"] == 250_000
    assert len(trail["geometry"]["coordinates"]) == 2000
    assert trail["geometry"]["coordinates"][-1][1] == ride.fix(0, 250_000)["lat"]


def test_a_fix_that_cannot_be_kept_is_refused_and_not_acknowledged(own_stack):
    ride = Ride(own_stack)
    fixes = [ride.fix(step, 0) for step in range(100)]
    with own_stack.database() as database, database.cursor() as cursor:
        cursor.execute("LOCK geo.trails IN SHARE MODE")
        ride.send(200 * fixes)
        assert ride.driver.post("/v1/locations", fixes).refusal == (503, "overloaded")
    eventually(lambda: ride.driver.post("/v1/locations", fixes).status == 200)
