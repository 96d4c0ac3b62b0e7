"""Location reports: throughput, CPU and memory, and latency in an open loop."""

import random
from typing import Callable

import redis

from . import busy_city
from .crowd import Crowd, add_city, is_found_at
from .options import Options
from .processes import peak_memory_mb
from .results import Result
from .target import Load, Target, progress


def redis_figure(target: Target, *names: str) -> float:
    info = redis.Redis.from_url(target.env["FLAGFALL_REDIS_URL"]).info()
    return sum(float(info[name]) for name in names)


def unbatched_cpu_us(crowd: Crowd) -> float:
    before_s = redis_figure(crowd.target, "used_cpu_user", "used_cpu_sys")
    crowd.target.run("baseline-unbatched", f"--drivers={crowd.drivers}", f"--first={crowd.reports}")
    crowd.reports += crowd.drivers
    return (
        (redis_figure(crowd.target, "used_cpu_user", "used_cpu_sys") - before_s)
        / crowd.drivers
        * 1e6
    )


def in_turns(options: Options, **contenders: Callable[[], Load]) -> dict[str, list[Load]]:
    loads: dict[str, list[Load]] = {name: [] for name in contenders}
    for turn in range(1, options.turns + 1):
        for name, contender in contenders.items():
            loads[name].append(contender())
            progress(f"Turn {turn}, {name}: {loads[name][-1].rate:,.0f} a second")
    return loads


def against_baselines(crowd: Crowd, options: Options, result: Result) -> list[Load]:
    target = crowd.target
    unbatched: list[float] = []

    def product() -> Load:
        crowd.report_all()  # so that nobody has expired during the others' turns
        unbatched.append(unbatched_cpu_us(crowd))
        return crowd.report([target.pid("geo-svc"), target.pid("redis")], seconds=options.seconds)

    with target.beside("baseline-plain") as plain, target.beside("baseline-idle") as idle:
        plain_crowd, idle_crowd = (Crowd(target, url, crowd.drivers) for url, _ in (plain, idle))
        plain_crowd.report_all()
        loads = in_turns(
            options,
            flagfall=product,
            plain=lambda: plain_crowd.report(seconds=options.seconds),
            idle=lambda: idle_crowd.report([idle[1]], seconds=options.seconds),
        )

    ours = loads["flagfall"]
    result.compare(
        "Reports, against the straightforward build",
        result.add("Reports", (load.rate for load in ours), "/s"),
        result.add("Reports, straightforward build", (load.rate for load in loads["plain"]), "/s"),
        at_least=4,
    )
    result.compare(
        "geo-svc CPU, against doing nothing",
        result.add("geo-svc CPU a report", (load.cpu_us(0) for load in ours), "us"),
        result.add(
            "CPU of a server that does nothing", (load.cpu_us(0) for load in loads["idle"]), "us"
        ),
        at_most=1.5,
    )
    result.compare(
        "Redis CPU, less than a call each",
        result.add("Redis CPU, a command each", unbatched, "us"),
        result.add("Redis CPU a report", (load.cpu_us(1) for load in ours), "us"),
        inverse=True,
        at_least=3,
    )
    return ours


def open_loop(crowd: Crowd, options: Options, result: Result) -> list[Load]:
    def steady() -> Load:
        return crowd.report(
            seconds=options.seconds, rate=options.rate, connections=options.connections
        )

    crowd.report_all()
    loads = in_turns(options, open_loop=steady)["open_loop"]
    name = f"Open loop, {options.rate:,}/s on {options.connections:,} connections"
    result.add(name, (load.rate for load in loads), "/s")
    for percentile in ("50", "99"):
        result.add(
            f"  p{percentile} from the scheduled send",
            (load.latency_ms[percentile] for load in loads),
            "ms",
        )
    result.plot_latency("Reports in the open loop", reports=[load.latency_ms for load in loads])
    return loads


def drivers_are_where_they_said(crowd: Crowd) -> bool:
    places = crowd.last_places()
    sample = random.Random(1).sample(sorted(places), min(200, len(places)))
    return all(is_found_at(crowd.target, driver, places[driver]) for driver in sample)


def run(target: Target, options: Options, result: Result) -> None:
    add_city(target)
    crowd = Crowd(target, target.url("geo"), options.drivers)
    empty_bytes = redis_figure(target, "used_memory") if target.state else 0
    progress(f"First reports of {crowd.drivers:,} drivers")
    loads = [crowd.report_all()]
    result.add("First reports, on the slow path", [loads[0].rate], "/s")

    if target.state:
        loads.append(crowd.report_all())
        driver_bytes = (redis_figure(target, "used_memory") - empty_bytes) / crowd.drivers
        result.add("Redis memory a driver", [driver_bytes], "B", at_most=300)
        loads += against_baselines(crowd, options, result)
    else:
        loads += in_turns(options, flagfall=lambda: crowd.report(seconds=options.seconds))[
            "flagfall"
        ]
        result.add("Reports", (load.rate for load in loads[1:]), "/s")
    loads += open_loop(crowd, options, result)
    if target.state:
        result.add(
            "geo-svc peak memory", [peak_memory_mb(target.pid("geo-svc"))], "MB", at_most=150
        )
        loads += busy_city.compare(crowd, options, result)

    loads.append(crowd.report_all())
    result.verdicts["Every report was answered 200"] = all(
        load.succeeded == load.sent for load in loads
    )
    result.verdicts["Sampled drivers are where they last said"] = drivers_are_where_they_said(crowd)
