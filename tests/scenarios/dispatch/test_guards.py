"""The rules that C plans by and SQL enforces give the same answers, on seeded random cases."""
import itertools
import json
import random
import subprocess
import uuid

import pytest

from harness.stack import BIN

CLASSES = ["standard", "comfort", "premium", "van", "motorbike"]
FEATURES = ["wheelchair", "child_seat", "pets"]


def in_c(rule, cases):
    return json.loads(subprocess.run([BIN / "rules-probe", rule], input=json.dumps(cases),
                                     text=True, capture_output=True, check=True).stdout)


def in_sql(stack, expression, cases):
    return [answer for answer, in stack.sql(
        f"SELECT {expression} FROM jsonb_array_elements(%s) AS given", json.dumps(cases))]


def some(chance, choices):
    return [each for each in choices if chance.random() < 0.4]


def place(chance):
    return {"lat": chance.uniform(10, 10.05), "lon": chance.uniform(20, 20.05)}


def shared_ride(chance, product):
    terms = {"pool": {"wait_s": chance.randrange(1, 3600), "detour_s": chance.randrange(3600)},
             "delivery": {"freshness_s": chance.randrange(1, 86400),
                          "orders_max": chance.randint(1, 4)}}
    return {"pickup": place(chance), "dropoff": place(chance), product: terms[product],
            "duration_s": chance.randrange(5000),
            "needs": {"seats": chance.randint(1, 3) if product == "pool" else 1}}


def test_a_vehicle_meets_the_same_needs(stack):
    chance = random.Random(1)
    cases = [{"vehicle": {"class": chance.choice(CLASSES), "seats": chance.randint(1, 6),
                          "features": some(chance, FEATURES)},
              "needs": {"classes": some(chance, CLASSES), "seats": chance.randint(1, 6),
                        "features": some(chance, FEATURES)}} for _ in range(2000)]
    answers = in_c("vehicle", cases)
    assert set(answers) == {True, False}
    assert answers == in_sql(stack, "trips.vehicle_meets(given->'vehicle', given->'needs')", cases)


def test_distances_are_the_same(stack):
    chance = random.Random(2)
    cases = [{end: {"lat": chance.uniform(-90, 90) * size, "lon": chance.uniform(-180, 180) * size}
              for end in ("from", "to")} for size in 300 * (1, 1e-2, 1e-5)]
    assert in_c("distance", cases) == pytest.approx(
        in_sql(stack, "flagfall.distance_m(given->'from', given->'to')", cases), abs=0.01)


def test_a_trip_is_promised_the_times_that_it_was_planned_for(stack):
    chance = random.Random(3)
    cases = [{"product": product, "ride": shared_ride(chance, product),
              "searched_s": chance.randrange(600), "ready_s": chance.randrange(-600, 600)}
             for product in 200 * ("pool", "delivery")]
    stored = stack.sql("""
        SELECT extract(epoch FROM taken.pickup_by - now()),
               extract(epoch FROM taken.dropoff_by - now()),
               extract(epoch FROM started.dropoff_by - now())
        FROM jsonb_array_elements(%s) AS given,
        jsonb_populate_record(NULL::trips.trips, given || jsonb_build_object(
            'status_since', now() - flagfall.seconds(given -> 'searched_s'),
            'ready_at', now() + flagfall.seconds(given -> 'ready_s'))) AS trip,
        jsonb_populate_record(NULL::trips.offers, '{"stops": []}') AS offer,
        trips.trip_with_promises(trip, 'accepted', offer, '{}') AS taken,
        trips.trip_with_promises(trip, 'in_progress', offer, '{}') AS started""", json.dumps(cases))
    assert in_c("promises", cases) == [list(times) for times in stored]


class Car:
    """A driver with random shared trips, and one more to fit in, in an open transaction."""

    def __init__(self, cursor, chance):
        self.cursor, self.id = cursor, str(uuid.uuid4())
        product = chance.choice(("pool", "delivery"))
        self.stops = []
        for _ in range(chance.randint(1, 4)):
            trip_id, ride = self.store_trip(chance, product)
            first = chance.randint(0, len(self.stops))
            self.stops.insert(chance.randint(first, len(self.stops)),
                              {"trip_id": trip_id, "kind": "dropoff", **ride["dropoff"]})
            if chance.random() < 0.6:
                self.stops.insert(first, {"trip_id": trip_id, "kind": "pickup", **ride["pickup"]})
        cursor.execute("INSERT INTO trips.drivers (id, vehicle, stops) VALUES (%s, %s, %s)", (
            self.id, json.dumps({"seats": chance.randint(2, 6)}), json.dumps(self.stops)))
        self.new_id, ride = self.store_trip(chance, product)
        cursor.execute("SELECT body FROM trips.itineraries_read(%s)",
                       [json.dumps({"drivers": [self.id]})])
        self.case = {"ride": ride, "plan": cursor.fetchone()[0]["plans"][self.id]}

    def store_trip(self, chance, product):
        trip_id, ride = str(uuid.uuid4()), shared_ride(chance, product)
        self.cursor.execute("""
            INSERT INTO trips.trips (id, rider_id, product, ride, status, version, city, dispatch,
                                     created_at, status_since, billing, fare, currency, fare_lines)
            VALUES (%s, %s, %s, %s, 'searching', 1, '', '{}', now(), now(), '{}', 0, 'USD', '{}')
            """, (trip_id, trip_id, product, json.dumps(ride)))
        return trip_id, ride

    def fits(self, pickup, dropoff):
        self.cursor.execute("""
            SELECT trips.stops_fit(trips.stops_with(stops, trip, %s, %s), driver)
            FROM trips.drivers AS driver, trips.trips AS trip
            WHERE driver.id = %s AND trip.id = %s""", (pickup, dropoff, self.id, self.new_id))
        return self.cursor.fetchone()[0]


def test_a_car_is_planned_a_trip_exactly_when_it_has_room_for_it(stack):
    chance = random.Random(4)
    with stack.database() as database, database.cursor() as cursor:
        cars = [Car(cursor, chance) for _ in range(300)]
        insertions = in_c("insertion", [car.case for car in cars])
        assert 30 < insertions.count(None) < 270
        for car, insertion in zip(cars, insertions):
            places = itertools.combinations(range(len(car.stops) + 2), 2)
            assert car.fits(*insertion) if insertion else not any(car.fits(*at) for at in places)
