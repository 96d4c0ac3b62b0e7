"""A morning of recorded New York taxi trips, through nginx in compressed time."""

import json
import os
import pathlib
import subprocess
import sys
import tempfile
from typing import Any, Optional

from .options import Options
from .results import Result
from .target import ROOT, BenchError, Target, free_ports, progress

DATA = pathlib.Path(os.environ.get("FLAGFALL_DATA", ROOT.parent / "shared/data")).resolve()
FILES = {
    "--trips": DATA / "trips/nyc_yellow_2016-03-10_0707-0828.csv",
    "--boundary": DATA / "boundaries/nyc_boroughs.geojson",
}
PLOTTED = 5
QUICK = ["--limit=100", "--speed=1000"]

# Thinned so that two cores keep up. At these speeds a city's terms scale to whole seconds.
RIDES = "--product=ride --speed=60 --limit=1200 --fleet=330"
POOL = "--product=pool --speed=30 --minutes=30 --limit=800 --fleet=330"
DELIVERIES = "--product=delivery --speed=60 --minutes=30 --limit=300 --fleet=330"

RIDE_FIGURES = {"mean_wait_s": ("Mean wait", "recorded s"), "served": ("Rides served", "")}
DELIVERY_FIGURES = {
    "courier_minutes_an_order": ("Courier time an order", "recorded min"),
    "mean_food_age_minutes": ("Food's age at the door", "recorded min"),
    "served": ("Orders delivered", ""),
}


def obstacle(url: Optional[str]) -> str:
    if url:
        return "it plays in New York, not in the benchmarks' city; use bench/replay --url"
    absent = [path for path in FILES.values() if not path.exists()]
    return f"there is no {absent[0]}; set FLAGFALL_DATA, or see docs/testing.md" if absent else ""


def play(target: Target, result: Result, env: dict[str, str], arguments: list[str]) -> Any:
    with tempfile.NamedTemporaryFile("r", prefix="flagfall-replay-") as file:
        command = [str(ROOT / "bench/replay"), f"--bin={target.programs}", f"--json={file.name}"]
        command += [f"{flag}={path}" for flag, path in FILES.items()] + arguments
        done = subprocess.run(command, env=env, stdout=subprocess.DEVNULL, stderr=sys.stderr)
        text = pathlib.Path(file.name).read_text()
    if done.returncode not in (0, 1) or "outcomes" not in text:
        raise BenchError(f"bench/replay ended with status {done.returncode}")
    played = json.loads(text)
    result.judge(
        "Every trip ended", played["stuck"] == [] and "unfinished" not in played["outcomes"]
    )
    result.judge(
        "flagfall check finds every invariant whole", played["check"]["result"] == "passed"
    )
    return played


def play_apart(target: Target, options: Options, result: Result, demand: str, policy: str) -> Any:
    """One product's figures, from a new stack that remembers no earlier demand."""
    progress(f"bench/replay --ideal {demand} --policy={policy}")
    port = free_ports(int(target.url().rpartition(":")[2]) + 20)
    env = {name: value for name, value in os.environ.items() if not name.startswith("FLAGFALL_")}
    arguments = [f"--port={port}", "--ideal", *demand.split(), f"--policy={policy}"]
    played = play(target, result, env, arguments + (QUICK if options.quick else []))
    return played["products"][played["product"]]


def compare_policies(
    target: Target, options: Options, result: Result, demand: str, names: dict[str, tuple[str, str]]
) -> None:
    """The first of the named figures is the one on which the default policy must do better."""
    ours, nearest = (
        play_apart(target, options, result, demand, policy) for policy in ("assignment", "nearest")
    )
    pairs = [
        (
            result.add(f"{name}, default policy", [ours.get(key, 0)], unit),
            result.add(f"{name}, nearest first", [nearest.get(key, 0)], unit),
        )
        for key, (name, unit) in names.items()
    ]
    if not options.quick:
        name, (one, other) = next(iter(names.values()))[0], pairs[0]
        result.compare(f"{name}, against nearest first", one, other)
        result.judge(
            f"{name}: the default policy beats nearest first, and serves as many within 1%",
            one.value < other.value and ours["served"] >= 0.99 * nearest["served"],
        )


def measure_pool(target: Target, options: Options, result: Result) -> None:
    pool = play_apart(target, options, result, POOL, "assignment")
    result.add("Pooled riders served", [100 * pool["served"] / pool["requests"]], "%")
    result.add("Pooled riders' mean wait", [pool.get("mean_wait_s", 0)], "recorded s")
    result.add("Pooled riders who shared", [100 * pool["shared"] / max(pool["served"], 1)], "%")
    for stop in ("pickup", "dropoff"):
        kept = pool[f"{stop}_promises_kept"] / max(pool[f"{stop}_promises"], 1)
        result.add(f"Pooled {stop} promises kept", [100 * kept], "%")


def measure_morning(target: Target, options: Options, result: Result) -> None:
    arguments = [f"--url={target.url()}", *(QUICK if options.quick else [])]
    played = play(target, result, target.env, arguments)
    result.add(f"Requests, at {played['speed']:g} times real speed", [played["requests"]], "")
    result.add("Served", [100 * played["served_share"]], "%")
    result.add("Cars", [played["cars"]], "")
    for name, wait in played["waits_s"].items():
        result.add(f"Median wait: {name.replace('_', ' ')}", [wait["p50"]], "s")
    calls = sorted(played["calls_ms"].items(), key=lambda call: -int(call[1]["count"]))
    latencies = {name: [{p: call[f"p{p}"] for p in ("50", "90", "99")}] for name, call in calls}
    for name, turns in latencies.items():
        result.add_percentile(f"p99 of {name}", turns, "99")
    result.plot_latency("The commonest calls", **dict(list(latencies.items())[:PLOTTED]))


def run(target: Target, options: Options, result: Result) -> None:
    measure_morning(target, options, result)
    compare_policies(target, options, result, RIDES, RIDE_FIGURES)
    compare_policies(target, options, result, DELIVERIES, DELIVERY_FIGURES)
    measure_pool(target, options, result)
