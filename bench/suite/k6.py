"""The k6 scripts: reports, searches, rides, the grab race, a sale and an auction, through nginx."""

import json
import pathlib
import shutil
import subprocess
import tempfile
from typing import Any, Optional

from .options import Options
from .results import Result
from .rides import check_invariants
from .target import ROOT, BenchError, Target, progress

SCRIPTS = ("reports", "nearby", "rides", "grab", "flash-sale", "auction")
THRESHOLD_CROSSED = 99
# k6 takes far more CPU for a request than the daemons do.
RATE_MAX, DRIVERS_MAX = 1000, 2000
PERCENTILES = ("50", "75", "90", "95", "99")


def obstacle(url: Optional[str]) -> str:
    if shutil.which("k6"):
        return ""
    return (
        "k6 is not on PATH. Debian has none: run `micromamba create -p DIR -c conda-forge k6`, "
        "and add DIR/bin to PATH"
    )


def play(target: Target, script: str, options: Options) -> Any:
    """Gives the metrics of k6's summary."""
    sizes = {
        "SECONDS": options.seconds,
        "USERS": options.users,
        "RACERS": options.racers,
        "STOCK": options.stock,
        "RATE": min(options.rate, RATE_MAX, 50 * options.users),
        "DRIVERS": min(options.drivers, DRIVERS_MAX),
    }
    with tempfile.TemporaryDirectory(prefix="flagfall-k6-") as folder:
        summary = pathlib.Path(folder, "summary.json")
        command = ["k6", "run", "--no-usage-report", "--quiet", "--address=", "--no-color"]
        command += [f"--env={name}={value}" for name, value in sizes.items()]
        command += ["--summary-trend-stats=" + ",".join(f"p({p})" for p in PERCENTILES)]
        command += [f"--summary-export={summary}", str(ROOT / f"bench/k6/{script}.js")]
        done = subprocess.run(command, env=target.env, capture_output=True, text=True)
        if done.returncode not in (0, THRESHOLD_CROSSED):
            raise BenchError(f"k6, {script}.js: {done.stderr.strip()[-1000:]}")
        if done.stderr:
            progress(done.stderr.strip()[:1000])
        return json.loads(summary.read_text())["metrics"]


def run(target: Target, options: Options, result: Result) -> None:
    latencies = {}
    for script in SCRIPTS:
        progress(f"k6 run {script}.js")
        metrics = play(target, script, options)
        durations, checks = metrics["http_req_duration{scenario:load}"], metrics["checks"]
        latencies[script] = [{p: durations[f"p({p})"] for p in PERCENTILES}]
        result.add(f"{script}.js: iterations", [metrics["iterations"]["count"]], "")
        if dropped := metrics.get("dropped_iterations", {}).get("count"):
            result.add("  dropped, for want of a free user", [dropped], "")
        result.add_percentile("  p99 of a request", latencies[script], "99")
        result.judge(f"Every check of {script}.js passed", checks["passes"] > 0 == checks["fails"])
    result.plot_latency("Requests, as k6 timed them", **latencies)
    check_invariants(target, result)
