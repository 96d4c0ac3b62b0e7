"""The ten nearest drivers: Redis's CPU for a search, against its own GEO commands."""

import heapq
import itertools
import math
import random
from typing import Any, Callable, Iterator

import redis

from .crowd import CENTRE, REPORTS_PER_SEARCH, Crowd, add_city, distance_m
from .ingest import in_turns, redis_figure
from .options import Options
from .results import Result
from .target import Load, Target, progress

Spot = dict[str, float]
Places = dict[str, Spot]
RADIUS_M, LIMIT = 3000, 10


def spots(count: int, downtown: bool = False) -> list[Spot]:
    """Spread as the generator's searches are."""
    chance = random.Random(1)
    scales = (0.25 if downtown and number % 2 else 1 for number in range(count))
    return [
        {
            "lat": CENTRE["lat"] + scale * chance.uniform(-0.18, 0.18),
            "lon": CENTRE["lon"] + scale * chance.uniform(-0.254, 0.254),
        }
        for scale in scales
    ]


def batches(places: Places) -> Iterator[list[object]]:
    """The arguments of each GEOADD."""
    members = ((place["lon"], place["lat"], driver) for driver, place in places.items())
    while batch := list(itertools.chain(*itertools.islice(members, REPORTS_PER_SEARCH))):
        yield batch


class GeoSearch:
    """The same drivers in one GEO key."""

    def __init__(self, target: Target, places: Places) -> None:
        self.target = target
        self.redis = redis.Redis.from_url(target.env["FLAGFALL_REDIS_URL"])
        for batch in batches(places):
            self.redis.geoadd("baseline", batch)

    def fixed(self, spot: Spot, radius_m: float = RADIUS_M) -> Any:
        return self.redis.geosearch(
            "baseline",
            longitude=spot["lon"],
            latitude=spot["lat"],
            radius=radius_m,
            unit="m",
            sort="ASC",
            count=LIMIT,
            withdist=True,
        )

    def doubling(self, spot: Spot) -> None:
        radius_m = RADIUS_M / 16
        while len(self.fixed(spot, radius_m)) < LIMIT and radius_m < RADIUS_M:
            radius_m *= 2

    def cpu_us(self, search: Callable[[Spot], object], at: list[Spot]) -> float:
        before_s = redis_figure(self.target, "used_cpu_user", "used_cpu_sys")
        for spot in at:
            search(spot)
        used_s = redis_figure(self.target, "used_cpu_user", "used_cpu_sys") - before_s
        return used_s / len(at) * 1e6

    def mixed_cpu_us(self, places: Places) -> float:
        """Moves every driver to these places, with a search after each batch."""
        moves = list(batches(places))

        def move_and_search(spot: Spot) -> None:
            self.redis.geoadd("baseline", moves.pop(0))
            self.doubling(spot)

        return self.cpu_us(move_and_search, spots(len(moves), downtown=True))


def equals_brute_force(target: Target, places: Places, spot: Spot) -> bool:
    """To within the 0.1 m that a report is rounded to, which can swap near ties."""
    found = target.call("GET", "/v1/nearby", radius_m=RADIUS_M, limit=LIMIT, **spot)["drivers"]
    nearest = heapq.nsmallest(LIMIT, (distance_m(spot, place) for place in places.values()))
    expected = [distance for distance in nearest if distance <= RADIUS_M]
    # On a tester's stack, an earlier run's drivers may still be fresh.
    strangers = [driver for driver in found if driver["id"] not in places and not target.state]
    ours = [driver for driver in found if driver not in strangers]
    return len(found) == min(LIMIT, len(expected) + len(strangers)) and all(
        driver["id"] in places and abs(distance_m(spot, places[driver["id"]]) - distance) < 0.3
        for driver, distance in zip(ours, expected)
    )


def compare_mixed(crowd: Crowd, options: Options, result: Result) -> list[Load]:
    """In each turn every driver moves once, in Flagfall and then in the GEO key."""
    progress("Reports and searches together, half of each downtown")
    crowd.downtown = True
    crowd.report_all()
    baseline = GeoSearch(crowd.target, crowd.last_places())
    searches = math.ceil(crowd.drivers / REPORTS_PER_SEARCH)
    theirs: list[float] = []

    def turn() -> Load:
        load = crowd.report_and_search([crowd.target.pid("redis")], searches)
        theirs.append(baseline.mixed_cpu_us(crowd.last_places()))
        return load

    loads = in_turns(options, mixed=turn)["mixed"]
    ours = (load.cpu_s[0] / searches * 1e6 for load in loads)
    result.compare(
        "Mixed load, less than GEO commands",
        result.add("Redis CPU, GEOADD and GEOSEARCH", theirs, "us"),
        result.add("Redis CPU, 100 reports and a search", ours, "us"),
        inverse=True,
        at_least=5,
    )
    return loads


def run(target: Target, options: Options, result: Result) -> None:
    add_city(target)
    crowd = Crowd(target, target.url("geo"), options.drivers)
    progress(f"First reports of {crowd.drivers:,} drivers")
    crowd.report_all()
    baseline = GeoSearch(target, crowd.last_places()) if target.state else None
    watch = [target.pid("redis"), target.pid("geo-svc")] if target.state else []
    fixed: list[float] = []
    doubling: list[float] = []
    samples = 50 if options.quick else 500

    def turn() -> Load:
        if baseline:
            fixed.append(baseline.cpu_us(baseline.fixed, spots(samples)))
            doubling.append(baseline.cpu_us(baseline.doubling, spots(10 * samples)))
        crowd.report_all()
        # Not for longer than a fix stays fresh.
        return crowd.load("searches", watch, connections=8, seconds=min(options.seconds, 30))

    loads = in_turns(options, flagfall=turn)["flagfall"]
    result.add("Searches, on 8 connections", (load.rate for load in loads), "/s")
    result.add("  p99", (load.latency_ms["99"] for load in loads), "ms")
    result.plot_latency("Searches", searches=[load.latency_ms for load in loads])
    if baseline:
        result.add("geo-svc CPU a search", (load.cpu_us(1) for load in loads), "us")
        ours = result.add("Redis CPU a search", (load.cpu_us(0) for load in loads), "us")
        result.compare(
            "Redis CPU, less than with a doubling radius",
            result.add("Redis CPU, GEOSEARCH with a doubling radius", doubling, "us"),
            ours,
            inverse=True,
            at_least=2,
        )
        result.compare(
            "Redis CPU, less than at a fixed 3 km",
            result.add("Redis CPU, GEOSEARCH at a fixed 3 km", fixed, "us"),
            ours,
            inverse=True,
            at_least=10,
        )
        loads += compare_mixed(crowd, options, result)

    progress("Comparing with brute force")
    crowd.report_all()
    places = crowd.last_places()
    result.verdicts["Every search was answered 200"] = all(
        load.succeeded == load.sent for load in loads
    )
    result.verdicts["20 searches equal brute force"] = all(
        equals_brute_force(target, places, spot) for spot in spots(20, crowd.downtown)
    )
