"""Each daemon at three times its capacity, and location reports while PostgreSQL is stalled."""

import dataclasses
import functools
from typing import Any, Callable

from .calls import Call, exchange, send
from .crowd import CENTRE, Crowd, add_city
from .nearby import spots
from .options import Options
from .processes import family_stopped, peak_memory_mb
from .results import Bars, Figure, Result
from .rides import PATIENT, as_operator, book, cancel_trips, check_invariants
from .target import Load, Target, progress, wait_for

FACTOR, CAPACITY_CONNECTIONS = 3, 64
DRIVERS_MAX, REPORT_RATE_MAX = 50000, 10000
# Enough that none of them nears a rider's rate limit.
RIDERS = 5000


def trip_reads(target: Target) -> list[Call]:
    trips = book(target, 200)
    cancel_trips(target)
    return [as_operator("GET", f"/v1/trips/{trip}") for trip in trips]


def quotes(target: Target) -> list[Call]:
    return [
        Call("POST", "/v1/quotes", "rider", f"~rider{number}", {"pickup": spot, "dropoff": CENTRE})
        for number, spot in enumerate(spots(RIDERS))
    ]


def searches(target: Target) -> list[Call]:
    path = "/v1/nearby?lat={lat:.6f}&lon={lon:.6f}&radius_m=3000&limit=10"
    return [as_operator("GET", path.format(**spot)) for spot in spots(RIDERS)]


WORKLOADS: dict[str, tuple[str, Callable[[Target], list[Call]]]] = {
    "trip": ("reads", trip_reads),
    "dispatch": ("quotes", quotes),
    "geo": ("searches", searches),
}


@dataclasses.dataclass
class Turn:
    capacity: Load
    flood: Load
    memory_mb: list[float]  # the daemon's peak so far, after each of the two


def await_recovery(target: Target, daemon: str, calls: list[Call]) -> None:
    def serves() -> bool:
        return exchange(target, daemon, calls[:20], connections=1)[0].all_succeeded

    wait_for(f"{daemon}-svc to serve again", serves, 30)


def turn(crowd: Crowd, daemon: str, calls: list[Call], options: Options) -> Turn:
    target = crowd.target
    memory_mb = []

    def offer(**manner: Any) -> Load:
        crowd.report_all()
        # Not for longer than a fix stays fresh.
        load = send(target, daemon, calls, repeat=True, seconds=min(options.seconds, 30), **manner)
        if target.state:
            memory_mb.append(peak_memory_mb(target.pid(f"{daemon}-svc")))
        await_recovery(target, daemon, calls)
        return load

    capacity = offer(connections=CAPACITY_CONNECTIONS)
    flood = offer(rate=max(1, round(FACTOR * capacity.rate)), connections=options.connections)
    progress(f"{daemon}-svc: {capacity.rate:,.0f} a second, and {flood.rate:,.0f} under overload")
    return Turn(capacity, flood, memory_mb)


def add_rates(result: Result, title: str, turns: list[Turn], seconds: int) -> None:
    capacity = result.add(f"{title}: capacity", (t.capacity.rate for t in turns), "/s")
    sent = result.add(
        f"  sent, with {FACTOR} times that due", (t.flood.sent / seconds for t in turns), "/s"
    )
    goodput = result.add("  goodput", (t.flood.rate for t in turns), "/s")
    shares = (t.flood.rate / t.capacity.rate for t in turns)
    result.add("  goodput, as a share of capacity", shares, "x", at_least=0.7)
    bars = {"Goodput": goodput, "Capacity": capacity, "Sent": sent}
    result.plots.append(Bars(title, [Figure(name, of.turns, "/s") for name, of in bars.items()]))
    if sent.value < 0.9 * FACTOR * capacity.value:
        result.notes.append(
            f"{title}: the generator fell behind, for want of connections or CPU, "
            "and the latencies include that wait."
        )


def overload(crowd: Crowd, daemon: str, options: Options, result: Result) -> None:
    work, prepare = WORKLOADS[daemon]
    title, calls = f"{daemon}-svc {work}", prepare(crowd.target)
    turns = [turn(crowd, daemon, calls, options) for _ in range(options.turns)]
    add_rates(result, title, turns, min(options.seconds, 30))
    successes = [each.flood.latency_ms for each in turns]
    refusals = [each.flood.refusal_latency_ms for each in turns]
    result.add("  refused", (100 - 100 * t.flood.succeeded / t.flood.sent for t in turns), "%")
    result.add_percentile("  p99 of successes", successes, "99")
    result.add_percentile("  p99 of refusals", refusals, "99")
    result.plot_latency(f"{title} under overload", successes=successes, refusals=refusals)
    if crowd.target.state:
        result.add("  peak memory before", turns[0].memory_mb[:1], "MB")
        result.add("  peak memory under overload", turns[-1].memory_mb[1:], "MB", at_most=150)

    others = {status for each in turns for status in each.flood.statuses} - {"200", "503"}
    result.judge(f"{daemon}-svc answered every request with 200 or 503", not others)
    if others:
        result.notes.append(f"{title}: other statuses were {sorted(others)}; 0 is no reply.")


def stalled_database(crowd: Crowd, options: Options, result: Result) -> None:
    rate = min(options.rate, REPORT_RATE_MAX)
    steady = functools.partial(crowd.report, seconds=options.seconds, rate=rate)
    running, stopped = [], []
    for number in range(1, options.turns + 1):
        progress(f"Turn {number}, reports with PostgreSQL running and then stopped")
        crowd.report_all()
        running.append(steady())
        with family_stopped(crowd.target.pid("postgres")):
            stopped.append(steady())
    latencies = {
        "running": [load.latency_ms for load in running],
        "stopped": [load.latency_ms for load in stopped],
    }
    for state, turns in latencies.items():
        result.add_percentile(f"p99 of {rate:,} reports/s, PostgreSQL {state}", turns, "99")
    slowed = (after["99"] / before["99"] for before, after in zip(*latencies.values()))
    result.add("  stopped, against running", slowed, "x", at_most=1.5)
    result.plot_latency("Reports, with PostgreSQL running and stopped", **latencies)
    result.judge(
        "Every report was answered 200 while PostgreSQL was stopped",
        all(load.all_succeeded for load in stopped),
    )


def run(target: Target, options: Options, result: Result) -> None:
    add_city(target, **PATIENT)
    crowd = Crowd(target, target.url("geo"), min(options.drivers, DRIVERS_MAX))
    for daemon in WORKLOADS:
        overload(crowd, daemon, options, result)
    if target.state:
        stalled_database(crowd, options, result)
    check_invariants(target, result)
