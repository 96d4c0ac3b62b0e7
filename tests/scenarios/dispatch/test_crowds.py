"""Many riders who want the same cars, and bookings that want none yet."""
import concurrent.futures
import contextlib
import math
import re

import pytest

from harness.client import Client
from harness.market import moment
from harness.geo import module_count
from harness.people import shifted
from harness.rides import cancel_searches, offered, set_online
from harness.waiting import eventually

SETTINGS = {"round_ms": 100, "fresh_s": 600}
CROWD = 60


@pytest.fixture
def stack(module_stack):
    yield module_stack
    cancel_searches(module_stack)


def each(call, items):
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        return list(pool.map(call, items))


def spiral(centre, radius_m, count):
    """Points spread evenly over a circle."""
    outs_m = [radius_m * math.sqrt(number / count) for number in range(count)]
    return [shifted(centre, out_m * math.cos(2.4 * number), out_m * math.sin(2.4 * number))
            for number, out_m in enumerate(outs_m)]


@contextlib.contextmanager
def rounds_held(stack):
    """Every trip that is booked meanwhile is waiting when the next round begins."""
    stack.sql("INSERT INTO trips.leases SELECT id, 'a test', 'infinity' FROM geo.cities "
              "ON CONFLICT (city) DO UPDATE SET holder = 'a test', expires_at = 'infinity'")
    yield
    stack.sql("DELETE FROM trips.leases")


def book_together(stack, pickups, kinds=({},)):
    with rounds_held(stack):
        return each(lambda n: stack.rider().book(pickups[n], **kinds[n % len(kinds)]),
                    range(len(pickups)))


def offers_by_call(stack, trips):
    """How many of the trips had their first offer from each call that a round made, in order.
    A call's offers are made in one transaction, and so have one time."""
    return [count for count, in stack.sql(
        "SELECT count(*) FROM (SELECT min(created_at) AS at FROM trips.offers "
        "WHERE trip_id = ANY (%s::uuid[]) GROUP BY trip_id) AS firsts GROUP BY at ORDER BY at",
        [trip["id"] for trip in trips])]


@pytest.mark.parametrize("dispatch, kind, riders_m, cars_m", [
    ({}, {}, 0, 1500),
    ({"policy": "nearest"}, {}, 0, 1500),
    ({"mode": "grab"}, {}, 0, 1500),
    ({"mode": "bid"}, {}, 0, 0),
    ({}, {"product": "pool"}, 0, 1500),
    ({}, {}, 300, 2000),
    ({}, {}, 2500, 0),
], ids=["assignment", "nearest", "grab", "bid", "pool", "spread out", "cars at a depot"])
def test_one_round_serves_a_crowd(stack, dispatch, kind, riders_m, cars_m):
    town = stack.operator.new_town(offer_s=600, **dispatch)
    each(stack.driver, spiral(town, cars_m, CROWD))
    trips = book_together(stack, spiral(town, riders_m, CROWD), [kind])
    assert eventually(lambda: offers_by_call(stack, trips))[0] >= 0.9 * CROWD
    eventually(lambda: sum(offers_by_call(stack, trips)) == CROWD)


def test_a_crowd_with_mixed_needs_gets_the_cars_that_suit(stack):
    town = stack.operator.new_town(offer_s=600)
    drivers = each(stack.driver, spiral(town, 1500, CROWD))
    each(lambda driver: set_online(driver, **{"class": "van", "seats": 7}), drivers[CROWD // 2:])
    eventually(lambda: len(stack.operator.nearby(town, seats=7, limit=CROWD)) == CROWD // 2)
    trips = book_together(stack, [town] * CROWD, [{}, {"seats": 6}, {"features": ["pets"]}])
    assert eventually(lambda: offers_by_call(stack, trips)) == [CROWD * 2 // 3]


def test_a_great_crowd_takes_turns_oldest_first(stack):
    town = stack.operator.new_town(offer_s=600)
    each(stack.driver, spiral(town, 1000, 280))
    trips = sorted(book_together(stack, [town] * 300), key=lambda trip: trip["id"])
    eventually(lambda: sum(offers_by_call(stack, trips)) == 280)
    assert sum(offers_by_call(stack, trips[:250])) == 250
    assert len(offers_by_call(stack, trips)) <= 10


def test_a_rider_across_town_is_served_while_a_crowds_round_is_stuck(stack):
    town = stack.operator.new_town(offer_s=600)
    nearest, *_ = each(stack.driver, spiral(town, 1000, 110))
    across_town = shifted(town, 8000)
    stack.driver(across_town)
    with stack.database() as database, database.cursor() as cursor:
        # A driver's first offer adds their row, and so waits for this.
        cursor.execute("INSERT INTO trips.drivers (id) VALUES (%s)", [nearest.id])
        trips = book_together(stack, [town] * 30)
        eventually(lambda: stack.sql("SELECT 1 FROM pg_locks WHERE NOT granted"))
        trip = stack.rider().book(across_town)
        eventually(lambda: offered(stack, trip))
        assert offers_by_call(stack, trips) == []
    eventually(lambda: sum(offers_by_call(stack, trips)) == 30)


def test_a_crowd_offers_nobody_a_trip_that_they_declined(stack):
    town = stack.operator.new_town(offer_s=600)
    drivers = {driver.id: driver for driver in each(stack.driver, spiral(town, 500, 20))}
    trips = book_together(stack, [town] * 20)
    eventually(lambda: sum(offers_by_call(stack, trips)) == 20)
    with rounds_held(stack):
        for trip in trips:
            driver = drivers[offered(stack, trip)[0]]
            driver.answer(driver.await_offer(trip), "decline").expect(200)
    eventually(lambda: sum(len(set(offered(stack, trip))) == 2 for trip in trips) >= 19)


def counter(stack, daemon, series):
    text = Client(stack.url(daemon)).get("/metrics").text
    return sum(map(float, re.findall(rf"^{series}\S* (\S+)$", text, re.MULTILINE)))


def rounds(stack):
    return counter(stack, "dispatch-svc", 'flagfall_job_seconds_count{job_name="round"')


def book_ahead(stack, pickups, ahead_s):
    trips = each(lambda at: stack.rider().book(at, pickup_at=moment(ahead_s)), pickups)
    eventually(lambda: not stack.operator.get("/v1/trips", status="scheduled").expect(200)["trips"])
    return trips


def test_bookings_that_are_not_due_are_left_out_of_rounds(stack):
    town = stack.operator.new_town(lead_s=7200)
    stack.driver(town)
    book_ahead(stack, spiral(town, 2500, 100), 7000)

    def searches_a_round():
        first, before = rounds(stack), module_count(stack, "searches")
        eventually(lambda: rounds(stack) >= first + 5)
        return (module_count(stack, "searches") - before) / (rounds(stack) - first)

    # This is far less than one search a round for each booking. They are all looked at now and
    # then, which may fall in any one run of rounds.
    eventually(lambda: searches_a_round() < 20, 30)


def test_offers_still_begin_in_time_for_the_soonest_car(stack):
    """The car's drive is 552 s, and the search has 300 s to spare."""
    town = stack.operator.new_town(lead_s=7200)
    stack.driver(shifted(town, 2000))
    book_ahead(stack, [town] * 60, 7000)
    [trip] = book_ahead(stack, [town], 552 + 300 + 3)
    eventually(lambda: offered(stack, trip))
    [(ahead_s, was_paused_past_due)] = stack.sql(
        "SELECT extract(epoch FROM ready_at - offers.created_at), "
        "(to_jsonb(trips) ->> 'paused_until')::timestamptz > ready_at - interval '852 s' "
        "FROM trips.trips JOIN trips.offers ON trip_id = trips.id WHERE trip_id = %s", trip["id"])
    assert ahead_s <= 854 and not was_paused_past_due
