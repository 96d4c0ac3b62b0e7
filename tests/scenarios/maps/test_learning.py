"""Learning speeds, from a file and from the city's own rides."""
import datetime
import random

import pytest
from harness.maps import Map, route
from harness.rides import assign, idle_driver, let_pass
from harness.waiting import eventually

HEADER = "pickup_time,dropoff_time,pickup_lat,pickup_lon,dropoff_lat,dropoff_lon\n"
MONDAY = datetime.datetime(2026, 3, 2)
NEW_YORK = {"timezone": "America/New_York"}


class Town:
    """Two streets of 3 km, 2 km apart, which the map's tags say are driven at 10 m/s."""

    def __init__(self, stack, folder, **dispatch):
        self.stack, self.folder, self.random = stack, folder, random.Random(7)
        self.drawn = Map(stack.operator.new_town(NEW_YORK, **dispatch))
        self.drawn.street((0, 0), (0, 2000), maxspeed=45)
        for north in (0, 2000):
            for east in range(0, 3000, 250):
                self.drawn.street((east, north), (east + 250, north), maxspeed=45, name=north)
        self.drawn.load(stack, folder)
        self.city = self.drawn.city(stack)

    def ends(self, north):
        west, east = self.random.uniform(0, 1000), self.random.uniform(2000, 3000)
        return self.drawn.point((west, north)), self.drawn.point((east, north)), east - west

    def rows(self, count, hour, slowness, north=0, offset=""):
        """Eastward trips on weekdays, within two hours from `hour`, which take that much longer."""
        for _ in range(count):
            pickup, dropoff, metres = self.ends(north)
            began = MONDAY + datetime.timedelta(self.random.randrange(5),
                                                round(3600 * (hour + 2 * self.random.random())))
            seconds = metres / 10 * slowness * self.random.lognormvariate(0, 0.1)
            ended = began + datetime.timedelta(seconds=round(seconds))
            cells = f"{began}{offset}", f"{ended}{offset}", *pickup.values(), *dropoff.values()
            yield ",".join(map(str, cells)) + "\n"

    def learn(self, *rows, options=()):
        path = self.folder / "trips.csv"
        path.write_text(HEADER + "".join(row for some in rows for row in some))
        return self.stack.flagfall("map", "learn", *options, self.city, path)

    def slowness(self, at="2026-03-11T08:00:00-04:00", north=0, step=1):
        """Of 2 km, against the tags. The default time is after the clocks have changed."""
        ends = [self.drawn.point((east, north)) for east in (500, 2500)][::step]
        return route(self.stack.operator, *ends, **({"at": at} if at else {}))["duration_s"] / 200

    def learned_trips(self):
        return self.stack.operator.get(f"/v1/maps/{self.city}").expect(200)["learned_trips"]

    def drive(self, driver, slowness):
        pickup, dropoff, metres = self.ends(0)
        driver.report(pickup)
        trip = self.stack.rider().post("/v1/ride-requests", {"pickup": pickup, "dropoff": dropoff})
        trip = assign(self.stack, trip.expect(201), driver).expect(200)
        for step in ("arrive", "start"):
            driver.act(trip, step).expect(200)
        let_pass(self.stack, trip, round(metres / 10 * slowness))
        driver.report(dropoff)
        driver.act(trip, "complete").expect(200)


@pytest.fixture
def streets(stack, tmp_path):
    return Town(stack, tmp_path)


def near(slowness):
    return pytest.approx(slowness, rel=0.08)


def test_a_file_teaches_speeds_by_street_and_by_the_citys_clock(stack, streets):
    done = streets.learn(streets.rows(200, 7, 3), streets.rows(200, 7, 1.5, north=2000),
                         streets.rows(200, 22, 1), streets.rows(200, 22, 1, north=2000))
    assert done.returncode == 0 and "800 more trips" in done.stdout, done
    assert (streets.slowness(), streets.slowness(north=2000)) == (near(3), near(1.5))
    night = "2026-03-11T23:00:00-04:00"
    assert (streets.slowness(night), streets.slowness(night, north=2000)) == (near(1), near(1))
    assert streets.learned_trips() == 800

    day = datetime.date.today() + datetime.timedelta(7 - datetime.date.today().weekday() + 2)
    ride = {"pickup": streets.drawn.point((500, 0)), "dropoff": streets.drawn.point((2500, 0))}
    quotes = [stack.rider().post("/v1/quotes", {**ride, "pickup_at": f"{day}T{time}"}).expect(200)
              for time in ("08:00", "23:00")]
    assert [quote["duration_s"] / 200 for quote in quotes] == [near(3), near(1)]


def test_speeds_outlive_a_new_import_until_they_are_forgotten(stack, streets, tmp_path):
    streets.learn(streets.rows(100, 7, 3), streets.rows(100, 7, 1.5, north=2000))
    before = streets.slowness(), streets.slowness(north=2000)
    streets.drawn.street((0, 0), (-500, 0))
    streets.drawn.load(stack, tmp_path)
    assert (streets.slowness(), streets.slowness(north=2000)) == before
    stack.operator.delete(f"/v1/maps/{streets.city}/speeds").expect(200)
    eventually(lambda: streets.slowness() == 1)
    assert streets.learned_trips() == 0


def test_a_citys_travel_factor_is_not_counted_twice(stack, tmp_path):
    streets = Town(stack, tmp_path, travel_factor=1.5)
    streets.learn(streets.rows(100, 7, 2))
    assert streets.slowness() == near(2)


def test_bad_trips_do_not_sway_it(streets):
    repeated = list(streets.rows(1, 7, 4.5)) * 1000
    done = streets.learn(streets.rows(200, 7, 2), streets.rows(50, 7, 9), streets.rows(40, 7, 0.3),
                         streets.rows(30, 7, 0.01), repeated)
    assert "skipped: far quicker or slower" in done.stdout
    assert streets.slowness() == near(2)


def test_a_file_that_is_mostly_wrong_is_not_believed_in_part(streets):
    done = streets.learn(streets.rows(200, 7, 17))
    assert done.returncode == 1 and "none was believed" in done.stderr
    assert streets.slowness() == 1


def whole_day(streets, ahead_h, offset=""):
    """With a lull before dawn and a slow morning, on a clock that is ahead of the city's."""
    return [row for hour in range(0, 24, 2) for row in streets.rows(
        30 if 2 <= hour < 6 else 120, hour + ahead_h, 1 + (hour in (6, 8)), offset=offset)]


@pytest.mark.parametrize("offset, ahead_h", [("Z", 5), ("+00:00", 0), ("-05:00", 0)])
def test_a_days_lull_tells_true_utc_from_local_times_marked_so(streets, offset, ahead_h):
    done = streets.learn(whole_day(streets, ahead_h, offset))
    assert done.returncode == 0, done
    assert (streets.slowness(), streets.slowness("2026-03-11T13:00:00-04:00")) == (near(2), near(1))


def test_a_day_in_utc_that_does_not_say_so_needs_an_option(streets):
    rows = whole_day(streets, 5)
    assert "as if its times were in UTC" in streets.learn(rows).stderr and streets.slowness() == 1
    assert streets.learn(rows, options=["--offsets", "apply"]).returncode == 0
    assert streets.slowness() == near(2)


def test_a_few_hours_in_utc_need_an_option(streets):
    rows = [*streets.rows(100, 12, 2, offset="Z"), *streets.rows(100, 17, 1, offset="Z")]
    assert "--offsets apply" in streets.learn(rows).stderr and streets.slowness() == 1
    assert streets.learn(rows, options=["--offsets", "apply"]).returncode == 0
    assert streets.slowness() == near(2)


def test_a_few_trips_leave_no_mark_on_their_street(stack, streets):
    streets.learn(streets.rows(100, 7, 1.5), streets.rows(4, 7, 3, north=2000))
    assert streets.slowness(north=2000) == streets.slowness(north=2000, step=-1)
    assert streets.slowness() == near(1.5)


@pytest.mark.parametrize("text, words", [
    ("", "has no header"),
    ("name,phone\nAnn,123\n", "pickup"),
    (HEADER + "2026-03-02 07:00,2026-03-02 07:10,10,10,10.02,10\n" * 9, "not near the map's"),
    (HEADER + "2026-03-02 07:00,2026-03-02 07:15,10,10,10.02,10\n" * 30, "rounded"),
    (HEADER + "".join(f"46083.30,46083.3{last},10,10,10.02,10\n" for last in "23") * 15, "rounded"),
    (HEADER + "2026-03-02 07:00,2026-03-02 07:00,10,10,10.02,10\n", "take no time"),
    (HEADER + "03/02/2026 07:00,03/02/2026 07:10,10,10,10.02,10\n", "--date-order"),
])
def test_a_file_that_teaches_nothing_is_refused_with_the_cause(stack, streets, tmp_path, text,
                                                               words):
    (tmp_path / "bad.csv").write_text(text)
    done = stack.flagfall("map", "learn", streets.city, tmp_path / "bad.csv")
    assert done.returncode == 1 and words in done.stdout + done.stderr, done
    assert streets.slowness() == 1


def test_learning_needs_a_map(stack, town, tmp_path):
    done = stack.flagfall("map", "learn", Map(town).city(stack), tmp_path / "trips.csv")
    assert done.returncode == 1 and "flagfall map import" in done.stderr


def test_the_citys_own_rides_teach_it_but_no_driver_can_alone(stack, streets):
    def teach(drivers, in_all):
        """A lesson waits for five new rides, so any other number could leave some unsent."""
        for driver in drivers:
            streets.drive(driver, 2)
        eventually(lambda: streets.learned_trips() == in_all, 60)

    teach([idle_driver(stack)] * 5, 5)
    assert streets.slowness(at=None) == 1
    for in_all in (10, 15):
        teach([idle_driver(stack) for _ in range(5)], in_all)
    eventually(lambda: streets.slowness(at=None) == near(2))
