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
from .target import ROOT, BenchError, Target

DATA = pathlib.Path(os.environ.get("FLAGFALL_DATA", ROOT.parent / "shared/data")).resolve()
FILES = {
    "--trips": DATA / "trips/nyc_yellow_2016-03-10_0707-0828.csv",
    "--boundary": DATA / "boundaries/nyc_boroughs.geojson",
}
PLOTTED = 5


def obstacle(url: Optional[str]) -> str:
    if url:
        return "it plays in New York, not in the benchmarks' city; use bench/replay --url"
    absent = [path for path in FILES.values() if not path.exists()]
    return f"there is no {absent[0]}; set FLAGFALL_DATA, or see docs/replay.md" if absent else ""


def play(target: Target, options: Options) -> Any:
    with tempfile.NamedTemporaryFile("r", prefix="flagfall-replay-") as file:
        command = [str(ROOT / "bench/replay"), f"--bin={target.programs}", f"--url={target.url()}"]
        command += [f"{flag}={path}" for flag, path in FILES.items()] + [f"--json={file.name}"]
        command += ["--limit=100", "--speed=1000"] if options.quick else []
        done = subprocess.run(command, env=target.env, stdout=subprocess.DEVNULL, stderr=sys.stderr)
        text = pathlib.Path(file.name).read_text()
    if done.returncode not in (0, 1) or not text:
        raise BenchError(f"bench/replay ended with status {done.returncode}")
    return json.loads(text)


def run(target: Target, options: Options, result: Result) -> None:
    played = play(target, options)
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
    result.judge(
        "Every trip ended", played["stuck"] == [] and "unfinished" not in played["outcomes"]
    )
    result.judge(
        "flagfall check finds every invariant whole", played["check"]["result"] == "passed"
    )
