"""How a report's CPU and the memory grow with drivers, cities and copies of geo-svc."""

from dataclasses import dataclass
from typing import NamedTuple

import redis

from .copies import geo_copies, retire_geo
from .crowd import PEAK_RATE, Crowd, city_id, put_city
from .ingest import in_turns, redis_figure
from .options import Options
from .processes import family_memory_mb
from .results import Bars, Figure, Lines, Result
from .target import Load, Target, private_only, progress

# A fix stays fresh for 60 s, in which a real driver reports 15 times.
FRESH_S, REPORTS_WHILE_FRESH = 60, 15
obstacle = private_only


class Scene(NamedTuple):
    drivers: int
    cities: int = 1
    copies: int = 1

    def __str__(self) -> str:
        cities = f", {self.cities} cities" * (self.cities > 1)
        return f"{self.drivers:,} drivers{cities}" + f", {self.copies} copies" * (self.copies > 1)


@dataclass
class Costs:
    cpu: dict[tuple[str, str], Figure]  # by pace and process
    memory: dict[str, Figure]
    cores: Figure


def steady_rate(options: Options) -> int:
    return options.rate // 2 or 1


def settings_for(scene: Scene, options: Options) -> dict[str, str]:
    """The rate is fixed, so a small fleet reports more often than a real one may, and a large one
    too seldom to stay fresh. Freshness is stretched to leave the sweep its real share a report."""
    fresh_s = REPORTS_WHILE_FRESH * scene.drivers // steady_rate(options)
    return {
        "FLAGFALL_FRESH_S": str(min(max(fresh_s, FRESH_S), 3600)),
        "FLAGFALL_CACHED_TOKENS": str(max(2 * scene.drivers, 500000)),
        "FLAGFALL_RATE_LIMIT": "1000000",
    }


def fill(crowd: Crowd, scene: Scene, options: Options) -> list[Load]:
    """The cities, everyone's first report, and enough more for each copy to know the tokens."""
    for number in range(scene.cities):
        put_city(crowd.target, number)
    first = crowd.report_all()
    return [first, crowd.report(count=options.rate * options.seconds * scene.copies, seconds=60)]


def drive(crowd: Crowd, options: Options, watch: list[int]) -> dict[str, list[Load]]:
    rate = steady_rate(options)
    paces = {
        "steady": lambda: crowd.report(watch, rate=rate, count=rate * options.seconds, seconds=60),
        "flat out": lambda: crowd.report(watch, count=2 * rate * options.seconds, seconds=60),
    }
    return in_turns(options, **paces)


def add_cpu(result: Result, loads: dict[str, list[Load]]) -> dict[tuple[str, str], Figure]:
    """Redis is the first process watched, and the copies are the rest."""
    cpu = {}
    for pace, turns in loads.items():
        result.add(f"  {pace}", (load.rate for load in turns), "/s")
        copies_us = (sum(load.cpu_s[1:]) / load.succeeded * 1e6 for load in turns)
        cpu[pace, "geo-svc"] = result.add("    geo-svc CPU a report", copies_us, "us")
        redis_us = (load.cpu_us(0) for load in turns)
        cpu[pace, "Redis"] = result.add("    Redis CPU a report", redis_us, "us")
    return cpu


def drivers_in(store: redis.Redis, city: str) -> int:
    _, drivers, *_ = store.execute_command("FLAGFALL.INSPECT", f"geo:{{{city}}}:buckets")
    return int(drivers)


def measure(
    target: Target, options: Options, result: Result, scene: Scene, env: dict[str, str]
) -> Costs:
    progress(str(scene))
    store = redis.Redis.from_url(target.env["FLAGFALL_REDIS_URL"], socket_timeout=120)
    store.flushall()
    empty_bytes = redis_figure(target, "used_memory")
    with geo_copies(target, scene.copies, {**env, **settings_for(scene, options)}) as copies:
        urls, pids = [copy.url for copy in copies], [copy.pid for copy in copies]
        crowd = Crowd(target, ",".join(urls), scene.drivers, cities=scene.cities)
        filling = fill(crowd, scene, options)
        loads = drive(crowd, options, [target.pid("redis"), *pids])
        redis_mb = (redis_figure(target, "used_memory") - empty_bytes) / 1e6
        geo_mb = sum(map(family_memory_mb, pids))
        held = sum(drivers_in(store, city_id(each)) for each in range(scene.cities))

    answered = all(load.all_succeeded for load in sum(loads.values(), filling))
    result.judge("Every report was answered 200", answered)
    result.judge("Every driver was still in their city at the end", held == scene.drivers)
    needs = (sum(load.cpu_s) / load.succeeded * PEAK_RATE for load in loads["flat out"])
    cores = result.add(f"{scene}: cores for {PEAK_RATE:,}/s", needs, "cores", at_most=2)
    cpu = add_cpu(result, loads)
    memory = {"geo-svc": result.add("  geo-svc memory", [geo_mb], "MB")}
    memory["Redis"] = result.add("  Redis memory", [redis_mb], "MB")
    result.add("    a driver", [redis_mb * 1e6 / scene.drivers], "B")
    return Costs(cpu, memory, cores)


def plot_growth(result: Result, costs: dict[Scene, Costs]) -> None:
    sizes, each = [float(scene.drivers) for scene in costs], list(costs.values())
    cpu = {f"{key[1]}, {key[0]}": [one.cpu[key].value for one in each] for key in each[0].cpu}
    memory = {name: [one.memory[name].value for one in each] for name in each[0].memory}
    result.plots.append(Lines("CPU a report", "drivers", "us", sizes, cpu, log_x=True))
    result.plots.append(Lines("Memory", "drivers", "MB", sizes, memory, log_x=True, log_y=True))


def run(target: Target, options: Options, result: Result) -> None:
    usual = options.drivers
    sizes = [Scene(usual * hundredths // 100 or 1) for hundredths in (1, 10, 100, 1000)]
    # Cities are never removed, so the scene with many comes last.
    scenes = [*sizes, Scene(usual, copies=2), Scene(usual, cities=options.cities)]
    put_city(target, 0)
    Crowd(target, target.url("geo"), 100).report_all()  # so that no scene pays for the scripts
    env = retire_geo(target)
    costs = {scene: measure(target, options, result, scene, env) for scene in scenes}
    plot_growth(result, {scene: costs[scene] for scene in sizes})
    cores = [Figure(str(scene), each.cores.turns, "cores") for scene, each in costs.items()]
    title = f"Cores for {PEAK_RATE:,} reports a second"
    result.plots.append(Bars(title, cores, against_first=False))
