"""The replay and the demo fleet at a tiny size: that each product is driven to its end."""
import json
import re
import subprocess

import pytest

from harness.client import Client
from harness.contract import ROOT
from harness.maps import decode_polyline, import_map, route
from harness.people import Rider, box
from harness.stack import BIN
from harness.waiting import eventually

SETTINGS = {"round_ms": 100}
TRIPS = 16


@pytest.fixture
def files(tmp_path):
    """A trip every ten seconds, all from one street to another a kilometre north."""
    rows = ["pickup_datetime,dropoff_datetime,pickup_lat,pickup_lon,dropoff_lat,dropoff_lon"]
    for index in range(TRIPS):
        minute, second = divmod(10 * index, 60)
        lon = 20 + index % 4 / 10000
        rows.append(f"2016-03-10 07:{minute:02}:{second:02},2016-03-10 07:{minute + 3:02}:00,"
                    f"10.0,{lon},10.009,{lon}")
    (tmp_path / "trips.csv").write_text("\n".join(rows) + "\n")
    (tmp_path / "city.json").write_text(json.dumps(box(9.9, 19.9, 10.1, 20.1)))
    return tmp_path


def replay(files, *arguments, env=None):
    return subprocess.run([ROOT / "bench/replay", "--bin", BIN, "--trips", files / "trips.csv",
                           "--boundary", files / "city.json", "--json", files / "out.json",
                           *arguments], env=env, capture_output=True, text=True, timeout=200)


def play(stack, files, words):
    done = replay(files, "--url", stack.url(), *words.split(), env=stack.environment())
    assert done.returncode == 0, done.stdout + done.stderr
    figures = json.loads((files / "out.json").read_text())
    assert figures["check"]["result"] == "passed" and figures["stuck"] == []
    stack.operator.get("/v1/cities/replay").expect(404)
    return figures


def handshakes(stack):
    metrics = Client(stack.url("geo-svc")).get("/metrics").text
    return sum(map(int, re.findall(r'tls_handshakes_total{outcome="full"} (\d+)', metrics)))


def test_solo_rides_are_served_by_drivers_on_the_driver_port(own_stack, files):
    before = handshakes(own_stack)
    figures = play(own_stack, files, "--ideal --speed 200 --policy nearest")
    assert handshakes(own_stack) - before >= figures["cars"]
    assert figures["outcomes"]["completed"] == TRIPS == figures["products"]["ride"]["served"]
    assert figures["dispatch"]["policy"] == "nearest" and not figures["demand"]["advice"]


def test_pooled_riders_share_cars(own_stack, files):
    pool = play(own_stack, files, "--ideal --speed 60 --product pool --fleet 8")["products"]["pool"]
    assert pool["requests"] == TRIPS and 2 <= pool["shared"] <= pool["served"]


def test_orders_are_cooked_carried_and_closed_with_the_code(own_stack, files):
    """The couriers' links go through nginx."""
    figures = play(own_stack, files, "--ideal --speed 300 --product delivery --merchants 2 "
                                     f"--driver-url {own_stack.url()}")
    delivery = figures["products"]["delivery"]
    assert delivery["served"] + figures["outcomes"]["merchant_refused"] == TRIPS
    assert delivery["courier_minutes_an_order"] > 0 and delivery["mean_food_age_minutes"] > 0


def test_a_driver_port_that_cannot_be_trusted_is_refused(own_stack, files):
    def fault(*words, **changes):
        env = {**own_stack.environment(), **changes}
        env = {name: value for name, value in env.items() if value}
        done = replay(files, "--url", own_stack.url(), *words, env=env)
        assert done.returncode == 2
        return done.stderr

    assert "self-signed certificate" in fault(FLAGFALL_DRIVER_CA_FILE=None)
    other_name = own_stack.driver_url.replace("127.0.0.1", "127.1")
    assert "mismatch" in fault("--driver-url", other_name)
    assert "driver-ca-file" in fault("--driver-ca-file", files / "trips.csv")
    assert "401 unauthenticated" in fault(FLAGFALL_TOKEN_SECRET="x" * 64)
    own_stack.operator.get("/v1/cities/replay").expect(404)


@pytest.mark.parametrize("words", ["--product freight", "--policy best", "--minutes 0"])
def test_a_bad_option_is_named(files, words):
    done = replay(files, "--dry-run", *words.split())
    assert done.returncode == 2 and words.split()[0].strip("-") in done.stderr


def test_only_the_first_minutes_are_kept(files):
    assert replay(files, "--dry-run", "--minutes", "1").returncode == 0
    assert json.loads((files / "out.json").read_text())["input"]["trips"] == 6


def demo_car(stack):
    car, = stack.operator.get("/v1/cities/demo/drivers").expect(200)["drivers"]
    return car["lat"], car["lon"]


def test_a_demo_car_takes_two_pooled_riders_along_the_streets(own_stack):
    own_stack.flagfall("city", "import", "--currency=EUR", "--timezone=UTC", "--base=1",
                       "--per-km=1", "--per-minute=1", "--minimum=1", "demo",
                       ROOT / "sim/demo/city.geojson").check_returncode()
    import_map(own_stack, "demo", ROOT / "sim/demo/streets.osm")
    env = own_stack.environment(demo_cars=1, demo_book_every_s=0)
    with subprocess.Popen([BIN / "demo-fleet"], env=env) as fleet:
        try:
            riders = [own_stack.person(Rider) for _ in range(2)]
            car, = eventually(lambda: riders[0].nearby({"lat": 42, "lon": -30}, radius_m=10000))
            here = {"lat": car["lat"], "lon": car["lon"]}
            there = {"lat": 42.00654, "lon": -29.98972}
            trips = [rider.book(here, dropoff=there, product="pool") for rider in riders]
            for rider, trip in zip(riders, trips):
                eventually(lambda: rider.trip(trip)["status"] == "in_progress", 60)
            seen = set()
            while len(seen) < 2:
                car = eventually(lambda: demo_car(own_stack) not in seen and demo_car(own_stack))
                seen.add(car)
                at = dict(zip(("lat", "lon"), car))
                on_street = decode_polyline(route(riders[0], at, there)["polyline"])[0]
                assert on_street == pytest.approx(at, abs=3e-5)
        finally:
            fleet.terminate()
