"""The ten nearest drivers: Redis's CPU for a search, against its own GEOSEARCH."""

import heapq
import itertools
import random
from typing import Any, Callable

import redis

from .crowd import CENTRE, Crowd, add_city, distance_m
from .ingest import in_turns, redis_figure
from .options import Options
from .results import Result
from .target import Load, Target, progress

Places = dict[str, dict[str, float]]
RADIUS_M, LIMIT = 3000, 10


def spots(count: int) -> list[dict[str, float]]:
    chance = random.Random(1)
    return [
        {
            "lat": CENTRE["lat"] + chance.uniform(-0.18, 0.18),
            "lon": CENTRE["lon"] + chance.uniform(-0.254, 0.254),
        }
        for _ in range(count)
    ]


class GeoSearch:
    """The same drivers in one GEO key."""

    def __init__(self, target: Target, places: Places) -> None:
        self.target = target
        self.redis = redis.Redis.from_url(target.env["FLAGFALL_REDIS_URL"])
        members = [(place["lon"], place["lat"], driver) for driver, place in places.items()]
        for first in range(0, len(members), 1000):
            self.redis.geoadd("baseline", list(itertools.chain(*members[first:][:1000])))

    def fixed(self, spot: dict[str, float], radius_m: float = RADIUS_M) -> Any:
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

    def doubling(self, spot: dict[str, float]) -> None:
        radius_m = RADIUS_M / 16
        while len(self.fixed(spot, radius_m)) < LIMIT and radius_m < RADIUS_M:
            radius_m *= 2

    def cpu_us(self, search: Callable[[dict[str, float]], object], count: int) -> float:
        before_s = redis_figure(self.target, "used_cpu_user", "used_cpu_sys")
        for spot in spots(count):
            search(spot)
        return (redis_figure(self.target, "used_cpu_user", "used_cpu_sys") - before_s) / count * 1e6


def equals_brute_force(target: Target, places: Places, spot: dict[str, float]) -> bool:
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


def run(target: Target, options: Options, result: Result) -> None:
    add_city(target)
    crowd = Crowd(target, target.url("geo"), options.drivers)
    progress(f"First reports of {crowd.drivers:,} drivers")
    crowd.report_all()
    baseline = GeoSearch(target, crowd.last_places()) if target.state else None
    watch = [target.pid("redis"), target.pid("geo-svc")] if target.state else []
    fixed: list[float] = []
    doubling: list[float] = []

    def turn() -> Load:
        if baseline:
            fixed.append(baseline.cpu_us(baseline.fixed, 500))
            doubling.append(baseline.cpu_us(baseline.doubling, 5000))
        crowd.report_all()
        # Not for longer than a fix stays fresh.
        return target.load(
            crowd.url,
            "searches",
            watch,
            drivers=crowd.drivers,
            connections=8,
            seconds=min(options.seconds, 30),
        )

    loads = in_turns(options, flagfall=turn)["flagfall"]
    result.add("Searches, on 8 connections", (load.rate for load in loads), "/s")
    result.add("  p99", (load.latency_ms["99"] for load in loads), "ms")
    result.plot_latency("Searches", searches=[load.latency_ms for load in loads])
    if baseline:
        result.add("geo-svc CPU a search", (load.cpu_us(1) for load in loads), "us")
        result.compare(
            "Redis CPU, less than at a fixed 3 km",
            result.add("Redis CPU, GEOSEARCH at a fixed 3 km", fixed, "us"),
            result.add("Redis CPU a search", (load.cpu_us(0) for load in loads), "us"),
            inverse=True,
            at_least=10,
        )
        result.add("Redis CPU, GEOSEARCH with a doubling radius", doubling, "us")

    progress("Comparing with brute force")
    crowd.report_all()
    places = crowd.last_places()
    result.verdicts["Every search was answered 200"] = all(
        load.succeeded == load.sent for load in loads
    )
    result.verdicts["20 searches equal brute force"] = all(
        equals_brute_force(target, places, spot) for spot in spots(20)
    )
