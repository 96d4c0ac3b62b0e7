"""What the sale and the auction share: their people, a timed rush, and the row-locking baseline."""

import contextlib
import datetime
import secrets
from dataclasses import dataclass
from typing import Callable

from .calls import Call, Reply, exchange
from .database import Database
from .options import Options
from .processes import family_cpu_s, peak_memory_mb
from .results import Result
from .target import Load, Target, progress

CONNECTIONS, BASELINE_CLIENTS = 1024, 32
TERMS: dict[str, object] = {"title": "Benchmark", "currency": "USD"}
PROCESSES = ("market-svc", "postgres")


def stranger() -> str:
    """Somebody new, so that no token is remembered and no index is filled in order."""
    return f"~{secrets.token_hex(8)}"


def instant(epoch_s: float) -> str:
    moment = datetime.datetime.fromtimestamp(epoch_s, datetime.timezone.utc)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


@dataclass
class Rush:
    load: Load
    replies: list[Reply]
    cpu_s: dict[str, float]

    def count(self, code: str) -> int:
        return sum(reply.code == code for reply in self.replies)


def rush(target: Target, calls: list[Call], **options: object) -> Rush:
    before_s = {name: family_cpu_s(target.pid(name)) for name in PROCESSES if target.state}
    connections = min(CONNECTIONS, len(calls) // 8 + 1)
    load, replies = exchange(target, "market", calls, connections=connections, **options)
    cpu_s = {name: family_cpu_s(target.pid(name)) - used for name, used in before_s.items()}
    return Rush(load, replies, cpu_s)


def add_costs(result: Result, rushes: list[Rush]) -> None:
    for name in rushes[0].cpu_s:
        costs = (each.cpu_s[name] / each.load.sent * 1e6 for each in rushes)
        result.add(f"  CPU a request, {name}", costs, "us")
    result.add_percentile("  p99 of a success", (each.load.latency_ms for each in rushes), "99")


def add_memory(target: Target, result: Result) -> None:
    if target.state:
        peak = peak_memory_mb(target.pid("market-svc"))
        result.add("market-svc's peak memory", [peak], "MB", at_most=200)


def race_baseline(
    target: Target, options: Options, result: Result, thing: str, turn: Callable[..., Rush]
) -> None:
    """Runs turn(), turn(keyed=True) and THING.pgbench in turns, and compares their successes."""
    plain, keyed, baselines = [], [], []
    with contextlib.ExitStack() as stack:
        database = Database(target) if target.state else None
        if database:
            stack.callback(database.close)
            database.add_baseline_tables("market")
        for number in range(1, options.turns + 1):
            plain.append(turn())
            if database:
                each = 8 if options.quick else 30 * options.seconds
                baselines.append(database.pgbench(thing, BASELINE_CLIENTS, each)[1])
            keyed.append(turn(keyed=True))
            progress(f"Turn {number}: {plain[-1].load.rate:,.0f} {thing}s a second")

    name = f"pgbench, locking a row for each {thing}"
    theirs = result.add(name, baselines, "/s") if baselines else None
    for how, rushes, least in (("", plain, 15), (" with keys", keyed, None)):
        ours = result.add(f"Accepted {thing}s{how}", (each.load.rate for each in rushes), "/s")
        shares = (100 * each.load.succeeded / each.load.sent for each in rushes)
        result.add("  of those sent", shares, "%")
        add_costs(result, rushes)
        if theirs:
            result.compare(f"{ours.name}, against pgbench", ours, theirs, at_least=least)
    result.plot_latency(
        f"Accepted {thing}s",
        plain=[each.load.latency_ms for each in plain],
        keyed=[each.load.latency_ms for each in keyed],
    )
