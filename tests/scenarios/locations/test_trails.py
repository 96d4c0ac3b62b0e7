"""Trails: what is stored of a trip's way, who may read it, and the distance that it gives."""
import csv
import datetime
import json
import math
import random
import signal
import statistics
import time

import pytest

from harness.people import METRES_PER_DEGREE, TARIFF, shifted
from harness.trails import Ride
from harness.waiting import eventually

SETTINGS = {"rate_limit": 10000, "rate_burst": 10000, "trail_days": 3}


def test_fixes_count_in_the_order_of_their_times_and_null_island_not_at_all(stack):
    ride = Ride(stack)
    assert ride.trail()["geometry"] is None and ride.distance_m() is None
    fixes = [ride.fix(100, 0), ride.fix(108, 120), ride.fix(104, 60)]
    for fix in [*fixes, {"lat": 0, "lon": 0, "at": ride.began + 106}]:
        ride.driver.post("/v1/locations", fix).expect(200)
    assert ride.distance_m() == 120
    assert ride.trail()["geometry"] == {
        "type": "LineString",
        "coordinates": [[fixes[i]["lon"], fixes[i]["lat"]] for i in (0, 2, 1)]}


def test_jumps_duplicates_poor_fixes_and_standing_add_nothing(stack):
    ride, chance = Ride(stack), random.Random(6)
    parked = [ride.fix(at_s, chance.gauss(2000, 8), chance.gauss(0, 8))
              for at_s in range(202, 800, 2)]
    ride.send(2 * ride.drive(0, 200) + parked
              + [ride.fix(55, 550, 9000), ride.fix(75, 750, 100, accuracy_m=900)])
    assert ride.distance_m() == pytest.approx(2000, abs=3)


def test_only_the_trips_own_people_read_its_trail(stack):
    ride = Ride(stack)
    ride.send(ride.drive(0, 100))
    ride.driver.act(ride.trip, "complete").expect(200)
    ride.driver.report(shifted(ride.town, 5000), at=time.time() + 1)
    for person in (ride.rider, ride.driver, stack.operator):
        assert person.get(ride.path).expect(200)["properties"]["distance_m"] == 1000
    for person in (stack.rider(), stack.driver(), stack.rider(ride.driver.id)):
        person.get(ride.path).expect(404)


def test_a_late_backlog_counts_through_another_copy(own_stack):
    ride, (url, copy) = Ride(own_stack), own_stack.start_copy("geo-svc")
    ride.send([ride.fix(0, 0), ride.fix(200, 0, 1000)])
    assert ride.distance_m() == 1000
    ride.send([ride.fix(140, 700, 1000), ride.fix(60, 700)], ride.driver.via(url))
    eventually(lambda: ride.distance_m() == 2400)
    copy.terminate()


def test_a_backlog_after_the_trips_end_joins_its_trail_and_later_fixes_are_not_kept(stack):
    ride = Ride(stack)
    ride.send(ride.drive(0, 100))
    ride.driver.act(ride.trip, "complete").expect(200)
    eventually(lambda: ride.driver.report(ride.town)["trips"] == [])
    ride.send([*ride.drive(110, 200), {"lat": 12.5, "lon": 12.5, "at": time.time() + 5}])
    assert ride.distance_m() == 2000
    stored = "SELECT lat FROM geo.trails, geo.trail_fixes(fixes) WHERE driver_id = %s"
    eventually(lambda: len(stack.sql(stored, ride.driver.id)) >= 21)
    assert (12.5,) not in stack.sql(stored, ride.driver.id)


def test_the_meter_counts_what_every_copy_has_yet_to_store(own_stack):
    ride = Ride(own_stack,
                own_stack.operator.new_town({"tariff": {**TARIFF, "pricing": "metered"}}))
    other, geo_copy = own_stack.start_copy("geo-svc")
    gone = f"http://127.0.0.1:{own_stack.port + 19}"
    url, trip_copy = own_stack.start_copy(
        "trip-svc", geo_url=f"{own_stack.url('geo-svc')},{gone},{other}")
    with own_stack.database() as database, database.cursor() as cursor:
        cursor.execute("LOCK geo.trails IN SHARE MODE")
        ride.send(ride.drive(0, 100))
        ride.send(ride.drive(110, 300), ride.driver.via(other))
        ride.driver.via(url).act(ride.trip, "complete").expect(200)
    receipt = ride.rider.get(f"/v1/trips/{ride.trip['id']}/receipt").expect(200)
    assert receipt["meter"]["distance_m"] == 3000
    for copy in (trip_copy, geo_copy):
        copy.terminate()


def test_a_stopping_daemon_stores_all_that_it_holds(own_stack):
    ride, (url, copy) = Ride(own_stack), own_stack.start_copy("geo-svc")
    with own_stack.database() as database, database.cursor() as cursor:
        cursor.execute("LOCK geo.trails")
        for from_s in (0, 100, 200):
            ride.send(ride.drive(from_s, from_s + 100), ride.driver.via(url))
        copy.terminate()
        eventually(lambda: "draining" in own_stack.log("geo-svc").rpartition(url[-5:])[2])
    assert copy.wait(20) == 0
    assert ride.distance_m() == 3000


def test_fixes_wait_for_postgres_to_come_back(own_stack):
    ride = Ride(own_stack)
    own_stack.kill("postgres", signal.SIGINT)
    ride.send(ride.drive(0, 300))
    eventually(lambda: any("job_failing" in line and "trails" in line
                           for line in own_stack.log("geo-svc").splitlines()))
    own_stack.up()
    eventually(lambda: own_stack.sql(
        "SELECT 1 FROM geo.trails WHERE driver_id = %s AND length(fixes) > 500", ride.driver.id))
    own_stack.kill("geo-svc")
    own_stack.up()
    eventually(lambda: ride.rider.get(ride.path).status == 200)
    assert ride.distance_m() == 3000


def test_days_past_the_retention_period_are_dropped_whole(own_stack):
    today = datetime.datetime.now(datetime.timezone.utc).date()
    for age in (2, 4):
        day = today - datetime.timedelta(age)
        own_stack.sql(f"""
            CREATE TABLE geo.trails_{day:%Y%m%d} PARTITION OF geo.trails
            FOR VALUES FROM ('{day} 00:00Z') TO ('{day} 24:00Z');
            INSERT INTO geo.trails VALUES ('{day} 12:00Z', 'aged-{age}', '')""")
    own_stack.kill("geo-svc")
    own_stack.up()
    assert own_stack.sql("SELECT driver_id FROM geo.trails WHERE driver_id LIKE 'aged-%'") == [
        ("aged-2",)]
    assert own_stack.sql(f"SELECT to_regclass('geo.trails_{day:%Y%m%d}')") == [(None,)]


def steps_m(line):
    return [METRES_PER_DEGREE * math.hypot(b[1] - a[1],
                                           (b[0] - a[0]) * math.cos(math.radians(a[1])))
            for a, b in zip(line, line[1:])]


def soiled(fixes, chance):
    """A twentieth more of each: duplicates, jumps and poor fixes. All in any order."""
    def some():
        return chance.sample(fixes, math.ceil(len(fixes) / 20))

    def off(fix, metres, **extras):
        return {**shifted(fix, chance.choice([-1, 1]) * metres), "at": fix["at"] + 7, **extras}

    dirty = (fixes + some() + [off(fix, chance.uniform(2000, 50000)) for fix in some()]
             + [off(fix, 200, accuracy_m=500) for fix in some()])
    return chance.sample(dirty, len(dirty))


@pytest.mark.benchmarks
def test_porto_taxis_measure_what_a_plain_sum_does_with_or_without_dirt(own_stack, data):
    with open(data / "gps/porto_taxi_partial_trips.csv") as file:
        lines = [json.loads(row["POLYLINE"]) for row in csv.DictReader(file)]
    chance, town = random.Random(6), own_stack.operator.new_town()
    errors, sound, jumpy, changes = [], [], [], []
    for line in lines:
        if sum(steps_m(line)) < 1000:
            continue
        ride = Ride(own_stack, town)
        fixes = [{"lat": lat, "lon": lon, "at": ride.began + 15 * number}
                 for number, (lon, lat) in enumerate(line)]
        ride.send(fixes)
        metered_m, plain_m = ride.distance_m(), sum(steps_m(line))
        ride.send(soiled(fixes, chance))
        changes.append(abs(ride.distance_m() / metered_m - 1))
        assert metered_m <= plain_m * 1.01
        if max(steps_m(line)) > 15 * 200 / 3.6:
            jumpy.append((metered_m, plain_m))
        else:
            sound.append((metered_m, plain_m))
            errors.append(abs(metered_m / plain_m - 1))

    def share(pairs):
        return sum(metered for metered, _ in pairs) / sum(plain for _, plain in pairs)

    print(f"{len(sound)} sound trips: {share(sound):.3f} of the plain sum, median error",
          f"{statistics.median(errors):.3f}, 95th {statistics.quantiles(errors, n=20)[-1]:.3f},",
          f"worst {max(errors):.3f}; {len(jumpy)} with jumps: {share(jumpy):.3f};",
          f"dirt changed {sum(map(bool, changes))}, by up to {max(changes):.3f}")
    assert share(sound) > 0.97 and statistics.median(errors) < 0.02
    assert jumpy and all(metered < plain for metered, plain in jumpy)
    assert max(changes) < 0.01
