"""Drivers who cross a border keep one record, with their state, whatever the order of events."""
import contextlib
import itertools
import random

import pytest

from harness.geo import add_city, add_neighbour, now_ms, sightings, traces
from harness.people import box, shifted
from harness.waiting import at_once, await_next_millisecond, eventually
from harness.wire import Wire, request

VAN = {"online": True, "vehicle": {"class": "van", "seats": 7}}
SETTINGS = {"round_ms": 100, "rate_limit": 10000}


@pytest.fixture
def stack(module_stack):
    return module_stack


@pytest.fixture
def sides(stack, town):
    """A point in the town, one in the city next to it, and one outside both."""
    border = add_neighbour(stack, town)
    return shifted(border, east_m=-900), shifted(border, east_m=900), shifted(border, 12000)


def new_van(stack, at):
    driver = stack.driver(at)
    driver.put("/v1/drivers/me", VAN).expect(200)
    eventually(lambda: driver.id in stack.operator.nearby_ids(at, vehicle_class="van", limit=500))
    return driver


def assert_one_van(stack, driver, around):
    assert traces(stack, driver) == ["bucket", "record"]
    vans = stack.operator.nearby_ids(around, vehicle_class="van", radius_m=50000, limit=500)
    assert vans.count(driver.id) == 1


def test_a_driver_takes_their_vehicle_across_every_kind_of_border(stack, sides):
    west, east, outside = sides
    driver = new_van(stack, west)
    for point in (east, outside, west, outside, east, west):
        driver.report(point)
        assert sightings(stack, driver, west) == [point]
        assert_one_van(stack, driver, west)


def test_offers_and_trips_cross_with_the_driver(stack, sides):
    west, east, outside = sides
    driver = stack.driver(west)
    offer = driver.await_offer(stack.rider().book(west))
    assert [driver.report(east)["offers"] for _ in range(2)] == [[offer], [offer]]
    driver.answer(offer).expect(200)
    in_hand = eventually(lambda: driver.report()["trips"])
    assert [driver.report(outside)["trips"] for _ in range(2)] == [in_hand, in_hand]
    assert traces(stack, driver) == ["record", "work"]


@pytest.mark.parametrize("places", ["wew", "wwe", "weo", "oww"])
def test_fixes_at_100_108_104_across_a_border_leave_the_position_of_108(stack, sides, places):
    driver, start_ms = stack.driver(), now_ms() - 108_000
    points = [shifted(sides["weo".index(place)], east_m=i) for i, place in enumerate(places)]
    accepted = [driver.report(point, at=start_ms + t * 1000)["accepted"]
                for point, t in zip(points, (100, 108, 104))]
    assert accepted == [1, 1, 0]
    assert sightings(stack, driver, sides[0]) == [points[1]]
    assert traces(stack, driver).count("record") == 1


@pytest.mark.parametrize("places", ["we", "ew", "wo", "ow"])
def test_of_two_fixes_with_one_time_the_later_report_counts(stack, sides, places):
    driver, at_ms = stack.driver(), now_ms()
    points = [sides["weo".index(place)] for place in places]
    assert [driver.report(point, at=at_ms)["accepted"] for point in points] == [1, 1]
    assert sightings(stack, driver, sides[0]) == points[-1:]
    assert traces(stack, driver).count("record") == 1


def race(stack, driver, *lagged_fixes):
    """Lets the reports go together, each after a lag of so many round trips to Redis."""
    def report(body):
        return request("POST", "/v1/locations", token=driver.token, body=body)

    await_next_millisecond()
    with contextlib.ExitStack() as wires:
        with stack.frozen("geo-svc"):
            sent = [(lag, wires.enter_context(
                Wire(stack.url("geo-svc"), report([]) * lag + report(fix))))
                for lag, fix in lagged_fixes]
        for lag, wire in sent:
            for _ in range(lag + 1):
                wire.reply("POST", "/v1/locations").expect(200)


def test_a_late_fix_does_not_erase_the_newer_one_that_crosses_beside_it(stack, sides):
    west, east, _ = sides
    driver = new_van(stack, west)
    for late_lag, new_lag in itertools.product(range(3), repeat=2):
        driver.report(west)
        race(stack, driver, (late_lag, {**shifted(east, 50), "at": now_ms() - 30000}),
             (new_lag, east))
        assert sightings(stack, driver, west) == [east], (late_lag, new_lag)
        assert_one_van(stack, driver, west)


@pytest.mark.parametrize("back_later_ms", [-1, 0, 1])
def test_crossing_while_turning_back_leaves_one_record(stack, sides, back_later_ms):
    west, east, _ = sides
    driver = new_van(stack, west)
    for lag in range(6):
        driver.report(west)
        at_ms = now_ms() + 1
        race(stack, driver, (0, {**east, "at": at_ms}),
             (lag, {**west, "at": at_ms + back_later_ms}))
        assert_one_van(stack, driver, west)


@pytest.mark.parametrize("places", ["eew", "owo", "oow", "weo"])
def test_three_racing_reports_leave_one_record_with_the_newest_fix(stack, sides, places):
    driver, points = new_van(stack, sides[0]), [sides["weo".index(place)] for place in places]
    for lags in itertools.product((0, 3, 5), repeat=3):
        eventually(lambda: driver.report(sides[0])["accepted"])
        at_ms = now_ms() + 1
        fixes = [{**point, "at": at_ms + i} for i, point in enumerate(points)]
        race(stack, driver, *zip(lags, fixes))
        assert sightings(stack, driver, sides[0]) == points[-1:], lags
        assert traces(stack, driver).count("record") == 1


def test_reports_in_two_cities_through_two_copies_leave_one_record_that_follows_the_state(
        stack, sides):
    choose = random.Random(1)
    driver = new_van(stack, sides[0])
    copies = [driver.via(stack.url("geo-svc")), driver.via(stack.start_copy("geo-svc")[0])]
    for _ in range(25):
        at_ms = now_ms()
        fixes = [{**choose.choice(sides), "at": at_ms + i} for i in range(6)]
        at_once([lambda i=i: copies[i % 2].post("/v1/locations", fixes[i]).expect(200)
                 for i in choose.sample(range(6), 6)])
        assert_one_van(stack, driver, sides[0])

    at_once([lambda: driver.put("/v1/drivers/me", {"online": False}).expect(200),
             *(lambda copy=copy, side=side: [copy.report(side) for _ in range(20)]
               for copy, side in zip(copies, sides))])
    eventually(lambda: traces(stack, driver) == ["record"])


def test_drivers_are_found_while_cities_come_and_go_under_them(stack, town):
    driver = new_van(stack, town)
    lat, lon = town["lat"], town["lon"]
    inner = add_city(stack, box(lat - 0.01, lon - 0.01, lat + 0.01, lon + 0.01))
    assert_one_van(stack, driver, town)
    driver.report()
    assert_one_van(stack, driver, town)
    stack.operator.delete(f"/v1/cities/{inner}").expect(204)
    assert_one_van(stack, driver, town)
    driver.report()
    assert_one_van(stack, driver, town)
