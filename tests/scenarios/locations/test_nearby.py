"""The search for the nearest drivers, against brute force."""
import concurrent.futures
import itertools
import math
import random

import pytest

from harness.geo import add_city, add_neighbour, distance_m, driver_keys, inspect, point_of
from harness.people import box, shifted
from harness.rides import set_online
from harness.waiting import eventually

CLASSES = ["standard", "comfort", "van"]
FEATURES = ["wheelchair", "child_seat", "pets"]
GRID_DEGREES = 180 / 2**17  # a geohash of seven characters, both ways


def scattered(choose, centre, reach_m):
    return shifted(centre, choose.uniform(-reach_m, reach_m), choose.uniform(-reach_m, reach_m))


def new_fleet(stack, choose, centre, *groups):
    """Each group is a number of drivers, and how far from the centre they may be."""
    return [stack.driver(scattered(choose, centre, reach_m))
            for count, reach_m in groups for _ in range(count)]


def brute_force(fleet, point, radius_m, limit):
    ranked = sorted((distance_m(point, driver.at), driver.id, driver.at) for driver in fleet)
    return [entry for entry in ranked if entry[0] <= radius_m][:limit]


def assert_exact(stack, fleet, point, radius_m, limit, **filters):
    found = stack.operator.nearby(point, radius_m=radius_m, limit=limit, **filters)
    expected = brute_force(fleet, point, radius_m, limit)
    assert [(each["id"], point_of(each)) for each in found] == [entry[1:] for entry in expected]
    assert [each["distance_m"] for each in found] == pytest.approx(
        [entry[0] for entry in expected], abs=0.06)
    return len(found)


def assert_searches_exact(stack, choose, fleet, centre, searches):
    found = [assert_exact(stack, fleet, scattered(choose, centre, choose.choice([50, 2000, 15000])),
                          choose.choice([300, 3000, 20000, 50000]), choose.choice([1, 5, 20, 500]))
             for _ in range(searches)]
    assert sum(found) > searches


def where_two_cities_meet_the_country(stack):
    return shifted(add_neighbour(stack, stack.operator.new_town()), north_m=11100)


def in_a_city_across_180_degrees(stack):
    add_city(stack, box(-30.05, 179.95, -29.95, 180.05))
    return {"lat": -30, "lon": 180}


PLACES = {
    "city borders": where_two_cities_meet_the_country,
    "no city, at the corner of the coarsest cells": lambda _: {"lat": 45, "lon": 90},
    "180 degrees in a city": in_a_city_across_180_degrees,
    "180 degrees on the equator": lambda _: {"lat": 0, "lon": -180},
    "the far north": lambda _: {"lat": 80, "lon": 20},
}


@pytest.mark.parametrize("place", PLACES)
def test_search_equals_brute_force_as_drivers_move(stack, place):
    choose, centre = random.Random(place), PLACES[place](stack)
    fleet = new_fleet(stack, choose, centre, (15, 200), (25, 3000), (30, 25000))
    assert_searches_exact(stack, choose, fleet, centre, 20)
    for driver in fleet:
        driver.report(scattered(choose, driver.at, choose.choice([10, 600, 8000])))
    assert_searches_exact(stack, choose, fleet, centre, 20)


def test_a_crowd_in_one_coarse_cell_is_searched_exactly_from_afar(stack, town):
    choose = random.Random(1)
    fleet = new_fleet(stack, choose, shifted(town, 1500, 1500), (140, 20), (60, 1500))
    for north_m, east_m in ((0, 0), (6000, 0), (0, -9000), (-30000, 0), (20000, 38000)):
        for limit in (1, 150, 500):
            assert assert_exact(stack, fleet, shifted(town, north_m, east_m), 50000, limit)


@pytest.mark.parametrize("near", [(40.75, -73.98), (-33.87, 151.21), (-16.8, 180)])
def test_a_crowd_filed_under_the_parts_of_a_cell_is_searched_exactly(own_stack, near):
    stack, choose, store = own_stack, random.Random(5), own_stack.redis()
    south, east = (math.ceil(degrees / side) * side
                   for degrees, side in zip(near, (4 * GRID_DEGREES, 8 * GRID_DEGREES)))

    def in_cell():
        return {"lat": round(south + choose.uniform(0.001, 3.999) * GRID_DEGREES, 7),
                "lon": round(east - choose.uniform(0.001, 7.999) * GRID_DEGREES, 7)}

    fleet = [stack.driver(in_cell()) for _ in range(220)]
    key, = (key for key in driver_keys(stack) if inspect(store, key, fleet[0].id))
    assert all(0 < inspect(store, key, driver.id)["bucket_drivers"] <= 64 for driver in fleet)

    for driver in fleet[100:]:
        driver.report(in_cell())
    fleet[-1].report({**in_cell(), "lon": 180 if east == 180 else in_cell()["lon"]})
    for number, driver in enumerate(fleet[120:140]):
        set_online(driver, number % 2 == 1)
    present = [driver for driver in fleet if driver not in fleet[120:140:2]]
    eventually(lambda: len(stack.operator.nearby(in_cell(), radius_m=1500, limit=500)) == 210)
    for driver, limit in zip(present[:-61:-1], itertools.cycle([1, 3, 10, 500])):
        assert assert_exact(stack, present, driver.at, 1500, limit)

    for driver in fleet:
        driver.report({"lat": -70, "lon": 10})
    assert not store.exists(key)


def test_a_crowd_at_the_edge_of_a_city_is_found_in_a_part_that_begins_outside_it(own_stack):
    west = 4000 * 8 * GRID_DEGREES + 1.5 * GRID_DEGREES
    add_city(own_stack, box(20, west, 20.2, west + 0.2))
    spot = {"lat": 20.1, "lon": round(west + 0.25 * GRID_DEGREES, 7)}
    fleet = [own_stack.driver(shifted(spot, north_m=step / 10)) for step in range(110)]
    assert assert_exact(own_stack, fleet, spot, 100, 500) == 110


def test_filters_pick_what_brute_force_picks(stack, town):
    choose = random.Random(2)
    fleet = new_fleet(stack, choose, town, (40, 6000))
    for driver in fleet:
        driver.vehicle = {"class": choose.choice(CLASSES), "seats": choose.randint(1, 7),
                          "features": choose.sample(FEATURES, choose.randint(0, 3))}
        driver.put("/v1/drivers/me", {"online": True, "vehicle": driver.vehicle}).expect(200)

    def agrees(classes, seats, features):
        suitable = [driver for driver in fleet if driver.vehicle["class"] in classes
                    and driver.vehicle["seats"] >= seats
                    and set(features) <= set(driver.vehicle["features"])]
        found = stack.operator.nearby_ids(town, radius_m=9000, limit=6, seats=seats,
                                          vehicle_class=",".join(classes),
                                          features=",".join(features))
        return found == [entry[1] for entry in brute_force(suitable, town, 9000, 6)]

    for _ in range(40):
        needs = (choose.sample(CLASSES, choose.randint(1, 3)), choose.randint(1, 7),
                 choose.sample(FEATURES, choose.randint(0, 2)))
        eventually(lambda: agrees(*needs))


def test_drivers_in_motion_neither_repeat_nor_hide_those_who_stand(stack, town):
    choose, border = random.Random(3), add_neighbour(stack, town)
    standing = new_fleet(stack, choose, border, (15, 3000))
    moving = new_fleet(stack, choose, border, (10, 3000))
    moves = [(driver, scattered(choose, border, 3000)) for _ in range(20) for driver in moving]
    expected = [entry[1] for entry in brute_force(standing, border, 5000, 500)]

    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        traffic = pool.submit(lambda: [driver.report(point) for driver, point in moves])
        while not traffic.done():
            found = stack.operator.nearby_ids(border, radius_m=5000, limit=500)
            assert len(set(found)) == len(found)
            assert [name for name in found if name in expected] == expected
        traffic.result()
    assert assert_exact(stack, standing + moving, border, 5000, 500) == 25


def test_points_69_m_apart_at_greenwich_with_no_common_geohash_prefix_find_each_other(stack):
    driver = stack.driver({"lat": 51.4779, "lon": 0.0005})
    found = stack.operator.nearby({"lat": 51.4779, "lon": -0.0005}, radius_m=70)
    driver.report({"lat": 10, "lon": 10})  # out of the way of rides booked here
    assert [round(each["distance_m"]) for each in found if each["id"] == driver.id] == [69]


def snapped(point):
    return {name: (degrees // GRID_DEGREES + 0.5) * GRID_DEGREES for name, degrees in point.items()}


def test_a_rider_gets_no_ids_and_only_snapped_positions(stack, town):
    choose = random.Random(4)
    fleet = new_fleet(stack, choose, town, (30, 1500))
    found = stack.rider().nearby(town, radius_m=1200, limit=500)
    assert {frozenset(each) for each in found} == {frozenset(["lat", "lon", "distance_m", "age_s"])}

    cells = sorted((snapped(driver.at) for driver in fleet), key=lambda at: distance_m(town, at))
    cells = [cell for cell in cells if distance_m(town, cell) <= 1200]
    assert [point_of(each) for each in found] == [pytest.approx(cell, abs=1e-7) for cell in cells]
    assert [each["distance_m"] for each in found] == pytest.approx(
        [distance_m(town, cell) for cell in cells], abs=0.06)


def test_a_rider_cannot_place_a_driver_more_finely_by_narrowing_the_radius(stack, town):
    centre, rider = snapped(town), stack.rider()
    driver = stack.driver(shifted(centre, north_m=60))
    assert rider.nearby(driver.at, radius_m=50) == []
    assert [each["distance_m"] for each in rider.nearby(centre, radius_m=1)] == [0]
