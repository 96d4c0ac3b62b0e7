"""A city's load through nginx for 20 minutes, with a sale and a webhook: nothing may grow."""

import contextlib
import time
from typing import Callable

from . import gauges
from .calls import Call, send
from .database import Database
from .gauges import Sample
from .market import TERMS
from .options import Options
from .processes import family_cpu_s
from .receiver import receiving
from .results import Lines, Result
from .rides import check_invariants
from .target import Target, private_only, progress, wait_for
from .traffic import PROCESSES, Outcome, found_city, traffic

SAMPLE_EVERY_S, SAMPLES_MIN, BUYERS_A_SAMPLE = 10, 4, 20
STEPS_A_RIDE = 5
STACK_SETTINGS = {"FLAGFALL_WEBHOOK_NETWORKS": "127.0.0.1"}
obstacle = private_only


def open_shop(target: Target, hold_s: int) -> Callable[[], bool]:
    """Gives a way to send in some buyers, which says if all got orders. Their holds lapse."""
    terms = dict(TERMS, stock=10**6, per_buyer_limit=10**6, price=100, hold_s=hold_s)
    path = f"/v1/sales/{target.call('POST', '/v1/sales', terms)['id']}/orders"
    buyers = (f"~buyer{number}" for number in range(BUYERS_A_SAMPLE))
    calls = [Call("POST", path, "rider", buyer, {"quantity": 1}) for buyer in buyers]
    return lambda: send(target, "", calls, connections=4).all_succeeded


def watch(target: Target, database: Database, result: Result, seconds: int) -> dict[float, Sample]:
    """Gives the samples by their minute."""
    count = max(seconds // SAMPLE_EVERY_S, SAMPLES_MIN)
    sell, samples, began = open_shop(target, hold_s=30), {}, time.monotonic()
    for number in range(count):
        if number >= SAMPLES_MIN and time.monotonic() > began + seconds:
            break  # the load is over, and an idle stack would hide growth
        time.sleep(max(0, began + seconds * number / count - time.monotonic()))
        samples[(time.monotonic() - began) / 60] = gauges.sample(target, database)
        result.judge("Every buyer got an order", sell())
        if number % 12 == 0:
            progress(f"Sample {number + 1} of {count}")
    return samples


def endure(
    target: Target, database: Database, options: Options, result: Result
) -> tuple[Outcome, dict[float, Sample]]:
    seconds = options.minutes * (3 if options.quick else 60)
    # The demand map's window fills during the warm-up.
    crowd = found_city(target, options, demand={"window_s": min(max(seconds // 5, 60), 600)})
    step_s = 0.1 if options.quick else min(10, seconds / 30)
    pace = {"rides": options.rides // 2 or 1, "step_s": step_s, "warm_up_s": 0, "seconds": seconds}
    with traffic(crowd, options, target.url(), **pace) as running:
        pids = [*map(target.pid, (*PROCESSES, "nginx")), running.generator.pid]
        running.next_line()
        before_s = sum(map(family_cpu_s, pids))
        samples = watch(target, database, result, seconds)
        running.next_line()
        used_s = sum(map(family_cpu_s, pids)) - before_s
        result.add("CPU, the generator's too", [100 * used_s / seconds], "% of a core")
        return running.outcome(), samples


def add_gauges(result: Result, samples: dict[float, Sample]) -> None:
    taken = list(samples.values())
    for kind in dict.fromkeys(kind for kind, _ in taken[0]):
        series = {key[1]: [each[key] for each in taken] for key in taken[0] if key[0] == kind}
        for name, values in series.items():
            early, late = gauges.early_and_late(values)
            result.add(f"{kind.title}, {name}: at the end", [late], kind.unit)
            result.add("  growth since the warm-up", [late - early], kind.unit)
        lines = Lines(kind.title, "minutes", kind.unit, list(samples), series, log_y=kind.log)
        result.plots.append(lines)


def judge_gauges(result: Result, samples: list[Sample], drivers: int) -> None:
    for kind, name in samples[0]:
        values = [sample[kind, name] for sample in samples]
        if (kind, name) == gauges.ENDED:
            result.judge("Redis keeps at most one end of a trip a driver", max(values) <= drivers)
            continue
        level = gauges.is_level(kind, values)
        result.judge(f"{kind.title}: level after the warm-up", level)
        result.notes += [f"{kind.title} grew: {name}."] * (not level)


def run(target: Target, options: Options, result: Result) -> None:
    with contextlib.closing(Database(target)) as database, receiving(target.spare_port()) as hook:
        target.call("POST", "/v1/webhooks", {"url": hook.url})
        outcome, samples = endure(target, database, options, result)
        outcome.judge(result)
        result.add("Reports", [outcome.reports], "")
        result.add("Rides completed", [outcome.completed], "")
        result.add_percentile("Reports, p99", [outcome.calls["report"].latency_ms], "99")
        add_gauges(result, samples)
        if options.quick:
            result.notes.append("A quick run is too short to judge whether anything grows.")
        else:
            judge_gauges(result, list(samples.values()), options.fleet)
        wait_for("the last events", lambda: not database.value(gauges.DELIVERIES))
        told = sum(event.startswith("trip_") for event in hook.event_ids)
        result.judge("The webhook heard every step", told >= STEPS_A_RIDE * outcome.completed)
    check_invariants(target, result)
