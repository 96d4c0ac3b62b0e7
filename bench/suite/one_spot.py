"""2,000 riders book at one spot, with as many cars near, while others book elsewhere."""

import contextlib
import math
import random
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from .calls import Call, fetch, send
from .crowd import CENTRE, put_city
from .database import Database
from .options import Options
from .processes import family_cpu_s, peak_memory_mb
from .results import Result
from .rides import as_operator, check_invariants, stand
from .target import Target, private_only, progress

obstacle = private_only
STACK_SETTINGS = {"FLAGFALL_FRESH_S": "600"}
WATCHED_S, BYSTANDERS_A_SECOND, REPORTS_A_SECOND = 5, 10, 200
PROCESSES = ("dispatch-svc", "trip-svc", "geo-svc", "redis", "postgres")
NEEDS: tuple[dict[str, object], ...] = ({}, {"seats": 6}, {"features": ["pets"]}, {"seats": 2})
OTHER_CITY = 1

Point = dict[str, float]


@dataclass
class Scene:
    """The riders and the cars are each spread over a circle round the centre."""

    name: str
    riders_m: float = 0
    cars_m: float = 1500
    cars_a_rider: float = 1
    mode: str = "direct"
    policy: str = "assignment"
    product: str = "ride"
    is_mixed: bool = False


SCENES = (
    Scene("One spot"),
    Scene("Nearest first", policy="nearest"),
    Scene("Grab", mode="grab"),
    Scene("Pooled", product="pool"),
    Scene("Over 600 m", riders_m=300),
    Scene("Cars at one spot too", cars_m=0),
    Scene("Over 4 km, cars at one spot", riders_m=2000, cars_m=0),
    Scene("Mixed needs", is_mixed=True),
    Scene("Half as many cars", cars_a_rider=0.5),
)


def scattered(radius_m: float, draw: random.Random) -> Point:
    out, angle = radius_m / 111195 * math.sqrt(draw.random()), draw.uniform(0, math.tau)
    return {
        "lat": CENTRE["lat"] + out * math.cos(angle),
        "lon": CENTRE["lon"] + out * math.sin(angle) / math.cos(math.radians(CENTRE["lat"])),
    }


def far_stand(city: int, number: int) -> Point:
    return {**stand(number), "lon": stand(number)["lon"] + 0.75 * city}


def booking(rider: str, pickup: Point, **extras: object) -> Call:
    dropoff = {**pickup, "lat": pickup["lat"] + 0.03}
    ride: dict[str, object] = {"pickup": pickup, "dropoff": dropoff, **extras}
    return Call("POST", "/v1/ride-requests", "rider", rider, ride)


@dataclass
class Turn:
    """Its people's names begin with `tag`."""

    target: Target
    database: Database
    tag: str

    def park(self, group: str, places: list[Point]) -> list[str]:
        cars = [f"{self.tag}{group}{number}" for number in range(len(places))]
        reports = [Call("POST", "/v1/locations", "driver", *each) for each in zip(cars, places)]
        fetch(self.target, "geo", reports)
        return cars

    def waits_s(self, group: str, since: str = "trip.created_at") -> list[float]:
        """Until each rider's first offer, least first. It is endless for one who has had none."""
        waits = self.database.value(
            f"""SELECT ARRAY(SELECT extract(epoch FROM (SELECT min(created_at) FROM trips.offers
                                                        WHERE trip_id = trip.id) - {since})::float8
                FROM trips.trips AS trip WHERE rider_id LIKE '{self.tag}{group}%')"""
        )
        return sorted(math.inf if wait is None else wait for wait in waits)

    def count_offered(self) -> int:
        return int(
            self.database.value(
                f"""SELECT count(DISTINCT trip_id) FROM trips.offers
                    WHERE status = 'pending' AND driver_id LIKE '{self.tag}crowd%'"""
            )
        )

    def book_crowd(self, calls: list[Call], hoped: int) -> None:
        deadline = time.monotonic() + 15 * max(1, len(calls) / 2000)
        fetch(self.target, "dispatch", calls)
        while self.count_offered() < hoped and time.monotonic() < deadline:
            time.sleep(0.25)

    def play(self, calls: list[Call], hoped: int) -> dict[str, float]:
        """Bystanders book and report for the first seconds. Gives their figures."""
        numbers = range(WATCHED_S * BYSTANDERS_A_SECOND // 2)
        cities = (0, OTHER_CITY)
        for city in cities:
            # Three cars each, so that a grab's groups have room.
            self.park(f"by{city}.", [far_stand(city, number) for number in numbers] * 3)
        bookings = [
            booking(f"{self.tag}by{city}.rider{number}", far_stand(city, number))
            for number in numbers
            for city in cities
        ]
        reports = [
            Call("POST", "/v1/locations", "driver", f"~far{number}", far_stand(OTHER_CITY, 1500))
            for number in range(WATCHED_S * REPORTS_A_SECOND)
        ]
        with ThreadPoolExecutor() as pool:
            booked = pool.submit(send, self.target, "dispatch", bookings, rate=BYSTANDERS_A_SECOND)
            reported = pool.submit(send, self.target, "geo", reports, rate=REPORTS_A_SECOND)
            if calls:
                self.book_crowd(calls, hoped)
        figures = {
            "bookings, p50": booked.result().latency_ms["50"],
            "reports, p50": reported.result().latency_ms["50"],
            "reports, p99": reported.result().latency_ms["99"],
        }
        return figures | self.bystanders_waits_ms()

    def bystanders_waits_ms(self) -> dict[str, float]:
        deadline = time.monotonic() + 10
        while math.inf in self.waits_s("by") and time.monotonic() < deadline:
            time.sleep(0.1)
        figures = {}
        for where, city in (("another city", OTHER_CITY), ("the same city", 0)):
            waits_ms = [1000 * min(wait, 30) for wait in self.waits_s(f"by{city}.")]
            figures[f"booking to offer in {where}, p50"] = waits_ms[len(waits_ms) // 2]
            figures[f"booking to offer in {where}, worst"] = waits_ms[-1]
        return figures

    def clear_away(self, cars: list[str]) -> None:
        offline = {"online": False}
        cars = cars + self.database.value(
            f"SELECT ARRAY(SELECT id FROM trips.drivers WHERE id LIKE '{self.tag}by%')"
        )
        trips = self.database.value(
            "SELECT ARRAY(SELECT id::text FROM trips.trips WHERE status = 'searching')"
        )
        calls = [as_operator("POST", f"/v1/trips/{trip}/cancel") for trip in trips]
        calls += [Call("PUT", "/v1/drivers/me", "driver", car, offline) for car in cars]
        fetch(self.target, "trip", calls)
        self.database.drain_outbox()


def cpu_s(target: Target) -> float:
    return sum(family_cpu_s(target.pid(name)) for name in PROCESSES)


def equip(turn: Turn, cars: list[str]) -> None:
    """Half of the riders ask for something special, and three cars in four have it."""
    van = {"online": True, "vehicle": {"class": "van", "seats": 7, "features": ["pets"]}}
    vans = [car for number, car in enumerate(cars) if number % 4]
    fetch(turn.target, "trip", [Call("PUT", "/v1/drivers/me", "driver", car, van) for car in vans])
    turn.database.drain_outbox()


def play_scene(turn: Turn, scene: Scene, riders: int, result: Result) -> dict[str, float]:
    draw = random.Random(1)
    put_city(turn.target, 0, dispatch={"mode": scene.mode, "policy": scene.policy, "offer_s": 600})
    hoped = int(riders * scene.cars_a_rider)
    cars = turn.park("crowd", [scattered(scene.cars_m, draw) for _ in range(hoped)])
    if scene.is_mixed:
        equip(turn, cars)
    calls = []
    for number in range(riders):
        needs: dict[str, Any] = NEEDS[number % len(NEEDS)] if scene.is_mixed else {}
        pickup = scattered(scene.riders_m, draw)
        calls.append(booking(f"{turn.tag}rider{number}", pickup, product=scene.product, **needs))
    before_s = cpu_s(turn.target)
    figures = turn.play(calls, hoped)
    figures["cpu"] = 1000 * (cpu_s(turn.target) - before_s) / riders
    figures["share"] = 100 * sum(wait <= 5 for wait in turn.waits_s("rider")) / hoped
    reached_s = turn.waits_s("rider", "min(trip.created_at) OVER ()")[math.ceil(0.95 * hoped) - 1]
    if math.isfinite(reached_s):
        figures["reached"] = reached_s
    else:
        result.notes.append(f"{scene.name}: only {turn.count_offered():,} had an offer by the end.")
    turn.clear_away(cars)
    return figures


def add_figures(result: Result, name: str, turns: list[dict[str, float]]) -> None:
    def take(key: str) -> list[float]:
        return [turn.pop(key) for turn in turns if key in turn]

    if shares := take("share"):
        result.add(f"{name}: with an offer in 5 s", shares, "%", at_least=95)
        if reached := take("reached"):
            result.add("  from the first booking until 95% have one", reached, "s")
        result.add("  all the servers' CPU a rider", take("cpu"), "ms")
    for key in list(turns[0]):
        result.add(f"  bystanders' {key}" if shares else f"{name}: {key}", take(key), "ms")


def run(target: Target, options: Options, result: Result) -> None:
    for city in (0, OTHER_CITY):
        put_city(target, city, dispatch={"offer_s": 600})
    scenes = SCENES[: options.scenes]
    found: dict[str, list[dict[str, float]]] = {}
    with contextlib.closing(Database(target)) as database:
        for number in range(options.turns):
            calm = Turn(target, database, f"~{number}.calm.")
            found.setdefault("No crowd", []).append(calm.play([], 0))
            calm.clear_away([])
            for place, scene in enumerate(scenes):
                progress(f"{scene.name}, turn {number + 1}")
                turn = Turn(target, database, f"~{number}.{place}.")
                found.setdefault(scene.name, []).append(
                    play_scene(turn, scene, options.riders, result)
                )
    for name, turns in found.items():
        add_figures(result, name, turns)
    result.add("dispatch-svc's peak memory", [peak_memory_mb(target.pid("dispatch-svc"))], "MB")
    result.notes.append("With fewer cars than riders, shares are of the number of cars.")
    check_invariants(target, result)
