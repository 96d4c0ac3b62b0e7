"""Quotes and matching by road, against a fake OSRM, and what happens when it misbehaves."""
import base64
import re
import signal
import subprocess
import threading
import time

import numpy as np
import pytest

from harness.client import Client
from harness.maps import Map, route
from harness.osrm import FakeOsrm, Roads
from harness.people import box, city_body, shifted
from harness.rides import cancel_searches, offered
from harness.stack import BIN
from harness.stand_in import hang_up
from harness.waiting import at_once, eventually

TIMEOUT_S = 0.75  # the most that is allowed
SETTINGS = {"round_ms": 100, "osrm_timeout_ms": int(1000 * TIMEOUT_S)}
LOGIN = "maps:hunter2"
SERVICES = ("osrm-route", "osrm-table")


@pytest.fixture(scope="module", autouse=True)
def server():
    with FakeOsrm() as fake:
        SETTINGS["osrm_url"] = f"http://{LOGIN}@127.0.0.1:{fake.server_port}{fake.prefix}/"
        yield fake
        fake.shutdown()


@pytest.fixture
def stack(module_stack):
    return module_stack


class Riverside:
    """A town where the car across the river looks nearest, and an island that has no bridge."""

    def __init__(self, stack, osrm):
        self.stack, self.osrm, self.centre = stack, osrm, stack.operator.new_town()
        self.north, self.across, self.along, self.island = others = [
            shifted(self.centre, *metres) for metres in ((3000, 0), (0, 400), (0, -900), (-350, 0))]
        junctions = [(point["lat"], point["lon"]) for point in (self.centre, *others)]
        streets = [(0, 1, 333), (0, 3, 100), (1, 2, 400)]
        osrm.reset(Roads(junctions, streets + [(b, a, seconds) for a, b, seconds in streets]))

    def quote(self, **ends):
        rider = self.stack.rider()
        quote = rider.post("/v1/quotes", rider.ride(self.centre, **ends)).expect(200)
        return quote["distance_m"], quote["duration_s"]

    def match(self, *places):
        """Which of the places the first offer goes to, and the source of its time."""
        drivers = {self.stack.driver(place).id: place for place in places}
        for place in places:
            eventually(lambda: set(self.stack.operator.nearby_ids(place)) & set(drivers))
        driver_id, reason = first_match(self.stack, self.centre, drivers)
        return drivers[driver_id], reason["travel"]


BY_ROAD, ESTIMATED = (3000, 333), (4020, 829)


@pytest.fixture
def town(stack, server):
    town = Riverside(stack, server)
    yield town
    server.mend()
    await_recovery(town)
    cancel_searches(stack)


def first_match(stack, pickup, places):
    trip = stack.rider().book(pickup)
    driver_id, = eventually(lambda: offered(stack, trip))
    stack.driver(places[driver_id], driver_id).take(trip)
    return driver_id, stack.operator.events(trip)[-1]["match"]


def metric(stack, name, **labels):
    text = Client(stack.url("dispatch-svc")).get("/metrics").text
    (label, value), = labels.items()
    return float(re.search(rf'^flagfall_{name}{{{label}="{value}"}} (\S+)$', text, re.M)[1])


def failures(stack):
    return [metric(stack, "dependency_failures_total", dependency=name) for name in SERVICES]


def breakers(stack):
    return [metric(stack, "breaker_open", dependency=name) for name in SERVICES]


def exercise(town):
    """A booking asks for a route, and its round for a table."""
    town.stack.driver(town.north)
    rider = town.stack.rider()
    trip = rider.book(shifted(town.north, east_m=10))
    eventually(lambda: offered(town.stack, trip))
    rider.act(trip, "cancel").expect(200)


def await_recovery(town):
    eventually(lambda: breakers(town.stack) == [0, 0] or exercise(town))


@pytest.fixture
def manhattan(stack, server, data):
    server.reset(Roads.manhattan(data))
    stack.operator.put("/v1/cities/manhattan", city_body(box(40.68, -74.05, 40.9, -73.9)))
    return server.roads


def test_a_quote_and_its_booking_go_by_manhattans_streets(stack, manhattan):
    rider, (distance_m, duration_s) = stack.rider(), manhattan.leg(0, 2)
    ride = {"pickup": manhattan.point(0), "dropoff": manhattan.point(2)}
    quote = rider.post("/v1/quotes", ride).expect(200)
    assert (quote["distance_m"], quote["duration_s"]) == pytest.approx((distance_m, duration_s),
                                                                       abs=0.5)
    assert rider.post("/v1/ride-requests", ride).expect(201)["fare"] == quote["fare"]


def test_one_way_streets_decide_who_is_nearer(stack, manhattan):
    pickup, junctions = manhattan.snap((40.7265, -74.0035)), np.arange(len(manhattan.junctions))
    straight_m = manhattan.straight_m(manhattan.junctions[pickup])
    times_s = manhattan.times_s(junctions, [pickup])[:, 0]
    close = max(junctions[straight_m < 200], key=times_s.__getitem__)
    quick = min(junctions[straight_m > 300], key=times_s.__getitem__)
    places = {stack.driver(point).id: point for point in map(manhattan.point, (close, quick))}
    eventually(lambda: len(stack.operator.nearby_ids(manhattan.point(pickup))) == 2)
    driver_id, reason = first_match(stack, manhattan.point(pickup), places)
    assert places[driver_id] == manhattan.point(quick) and reason["travel"] == "osrm"
    assert reason["pickup_eta_s"] == pytest.approx(times_s[quick], abs=1)


def test_a_crowd_is_packed_into_few_tables(stack, server, manhattan):
    random = np.random.default_rng(1)
    uptown = random.permutation(np.flatnonzero(manhattan.junctions[:, 0] > 40.78))
    trips = [stack.rider().book(manhattan.point(junction)) for junction in uptown[:30]]
    manhattan.times_s(uptown, uptown[:30])  # beforehand, so that the fake answers in time
    before = failures(stack), metric(stack, "travel_legs_total", source="estimate")
    with stack.frozen("dispatch-svc"):
        for junction in uptown[30:180]:
            stack.driver(manhattan.point(junction))
    eventually(lambda: all(offered(stack, trip) for trip in trips))
    sizes = [call.points for call in server.calls if call.service == "table"]
    assert max(sizes) == 100 and len(sizes) <= 6 and server.refusals == []
    assert (failures(stack), metric(stack, "travel_legs_total", source="estimate")) == before


def test_the_car_across_the_river_is_passed_over(town):
    assert town.quote() == BY_ROAD
    assert town.match(town.across, town.along) == (town.along, "osrm")


def test_routes_and_tables_go_by_osrm_until_the_city_has_a_map(town, tmp_path):
    operator = town.stack.operator

    def answers():
        found = route(operator, town.centre, town.north)
        table = operator.post("/v1/travel-times", {"from": [town.centre], "to": [town.north]})
        assert table.expect(200) == {"durations_s": [[found["duration_s"]]],
                                     "source": found["source"]}
        return found["distance_m"], found["duration_s"], found["source"]

    assert answers() == (*BY_ROAD, "osrm")
    drawn = Map(town.centre)
    drawn.street((0, 0), (0, 3000), maxspeed=45)
    drawn.load(town.stack, tmp_path)
    calls = len(town.osrm.calls)
    assert answers() == (3000, 300, "map") and town.quote() == (3000, 300)
    assert len(town.osrm.calls) == calls


def test_a_reply_in_two_pieces_waits_for_no_delayed_acknowledgement(town):
    """Linux would delay it by 40 ms, which is more than this copy waits. Only a connection's first
    few replies escape that, so ten in a row cannot come by luck."""
    url, _ = town.stack.start_copy("dispatch-svc", osrm_timeout_ms=35)

    def is_by_road():
        rider = town.stack.rider().via(url)
        quote = rider.post("/v1/quotes", rider.ride(town.centre)).expect(200)
        return (quote["distance_m"], quote["duration_s"]) == BY_ROAD

    try:
        eventually(lambda: all(is_by_road() for _ in range(10)))
    finally:
        town.stack.stop_copies()


def test_a_pooled_rider_joins_a_car_by_road(town):
    stack, driver = town.stack, town.stack.driver(town.along)
    driver.take(stack.rider().book(town.centre, product="pool"))
    second = stack.rider().book(shifted(town.centre, east_m=20), product="pool")
    driver.take(second)
    assert stack.operator.events(second)[-1]["match"]["travel"] == "osrm"


def test_a_car_with_no_way_here_comes_last(town):
    assert town.match(town.island, town.across) == (town.across, "osrm")


def test_a_car_with_no_way_here_is_still_asked(town):
    assert town.match(town.island) == (town.island, "osrm")


def test_points_off_the_map_are_estimated_and_are_no_failure(town):
    before = failures(town.stack)
    assert town.quote(dropoff=town.island) == (469, 97)
    assert town.quote(dropoff=shifted(town.centre, north_m=-3000)) == ESTIMATED
    # OSRM puts this car at the pickup itself.
    in_the_fields = shifted(town.centre, north_m=1400)
    assert town.match(in_the_fields, town.along) == (town.along, "estimate")
    assert failures(town.stack) == before


def with_figures(figure):
    def spoil(status, body):
        if "routes" in body:
            return status, {**body, "routes": [{"distance": figure, "duration": figure}]}
        return status, {**body, "durations": [[figure] * len(row) for row in body["durations"]]}
    return spoil


FAULTS = {
    "hangs up": hang_up,
    "HTML": lambda status, body: (200, "<html>Welcome to nginx!</html>"),
    "bad gateway": lambda status, body: (502, "<html>Bad gateway</html>"),
    "wrong shape": lambda status, body: (200, {**body, "routes": {}, "durations": [[1]]}),
    "negative": with_figures(-5),
    "huge": with_figures(1e300),
    "too big": lambda status, body: (400, {"code": "TooBig", "message": str(body)}),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_nonsense_falls_back_to_the_estimate(town, fault):
    exercise(town)
    before = failures(town.stack)
    town.osrm.spoil = FAULTS[fault]
    assert town.quote() == ESTIMATED
    assert town.match(town.across, town.along) == (town.across, "estimate")
    assert all(now > then for now, then in zip(failures(town.stack), before))


def test_a_hung_server_is_not_waited_for_and_is_used_again_when_it_is_back(town):
    stack, released = town.stack, threading.Event()
    town.osrm.spoil = lambda *reply: released.wait(30) and reply
    assert at_once([town.quote] * 6) == [ESTIMATED] * 6
    eventually(lambda: breakers(stack) == [1, 1] or exercise(town))

    calls, waits_s = len(town.osrm.calls), []
    while len(town.osrm.calls) < calls + 4:  # the breaker's trials
        started = time.monotonic()
        assert town.quote() == ESTIMATED
        waits_s.append(time.monotonic() - started)
    assert sum(wait_s >= TIMEOUT_S for wait_s in waits_s) <= 1
    Client(stack.url("dispatch-svc")).get("/readyz").expect(200)

    released.set()
    await_recovery(town)
    assert town.quote() == BY_ROAD
    assert town.match(town.across, town.along) == (town.along, "osrm")
    assert re.search("dependency_down.*osrm-table(.|\n)*dependency_up.*osrm-table",
                     stack.log("dispatch-svc"))


def restart_dispatch(stack, meanwhile=lambda: None):
    stack.kill("dispatch-svc", signal.SIGTERM)
    meanwhile()
    stack.up()


def test_a_round_stops_asking_a_slow_server(town, monkeypatch):
    stack = town.stack
    trips = [stack.rider().book(shifted(town.centre, east_m=i)) for i in range(12)]
    town.osrm.spoil = lambda *reply: time.sleep(0.4 * TIMEOUT_S) or reply
    with monkeypatch.context() as patch:
        patch.setitem(stack.settings, "osrm_table_size", 2)  # so that it wants 144 tables
        restart_dispatch(stack, lambda: [stack.driver(shifted(town.along, i)) for i in range(12)])
    eventually(lambda: all(offered(stack, trip) for trip in trips))
    tables = sum(call.service == "table" for call in town.osrm.calls)
    assert 8 <= tables <= 3 * 8
    assert metric(stack, "travel_legs_total", source="estimate") >= 144 - tables
    restart_dispatch(stack)


def test_a_server_that_is_not_there_is_done_without(stack):
    url, process = stack.start_copy("dispatch-svc", osrm_url=f"http://127.0.0.1:{stack.port + 19}")
    rider, centre = stack.rider().via(url), stack.operator.new_town()
    quotes = [rider.post("/v1/quotes", rider.ride(centre)).expect(200) for _ in range(7)]
    assert {(quote["distance_m"], quote["duration_s"]) for quote in quotes} == {ESTIMATED}
    Client(url).get("/readyz").expect(200)
    process.terminate()
    assert process.wait() == 0


def test_no_token_goes_out_and_no_secret_is_logged(town):
    town.osrm.spoil = FAULTS["too big"]
    eventually(lambda: breakers(town.stack) == [1, 1] or exercise(town))
    assert {call.headers["Authorization"] for call in town.osrm.calls} == {
        "Basic " + base64.b64encode(LOGIN.encode()).decode()}
    assert not re.search(r"hunter2|\d\.\d{4,},", town.stack.log("dispatch-svc"))


@pytest.mark.parametrize("url", ["osrm:5000", "ftp://osrm", "http://", "http://u:hunter2@",
                                 "http://osrm:port", "http://u:hunter2@osrm/?key=1", "http://a b"])
def test_a_bad_address_is_refused_without_being_repeated(stack, url):
    done = subprocess.run([BIN / "dispatch-svc", "--port", str(stack.port + 18)], timeout=20,
                          env=stack.environment(osrm_url=url), text=True, capture_output=True)
    assert done.returncode == 2 and "--osrm-url" in done.stderr and "hunter2" not in done.stderr
