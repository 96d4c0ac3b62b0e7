"""The JMeter plan: location reports and whole rides, through nginx."""

import csv
import pathlib
import shutil
import subprocess
import tempfile
import urllib.parse
from typing import Optional

from .options import Options
from .results import Percentiles, Result
from .rides import check_invariants
from .target import ROOT, BenchError, Target, progress

PLOTTED = ("report", "book", "accept", "complete")
COLUMNS = {"output_format": "csv", "print_field_names": "true"}


def obstacle(url: Optional[str]) -> str:
    return "" if shutil.which("jmeter") else "JMeter is not on PATH; run deploy/packages jmeter"


def launcher() -> str:
    is_debians = shutil.which("jmeter") in ("/usr/bin/jmeter", "/bin/jmeter")
    return str(ROOT / "bench/jmeter/debian-jmeter") if is_debians else "jmeter"


def play(target: Target, options: Options) -> list[dict[str, str]]:
    """Gives a row for each sample."""
    url = urllib.parse.urlsplit(target.url())
    properties = {
        "protocol": url.scheme,
        "host": url.hostname,
        "port": url.port or {"http": 80, "https": 443}[url.scheme],
        "users": options.users,
        "seconds": options.seconds,
        "jmeterengine.nongui.port": 0,  # or it would listen for a word to stop
        **{f"jmeter.save.saveservice.{name}": value for name, value in COLUMNS.items()},
    }
    with tempfile.TemporaryDirectory(prefix="flagfall-jmeter-") as folder:
        samples = pathlib.Path(folder, "samples.csv")
        command = [launcher(), "-n", "-t", str(ROOT / "bench/jmeter/flagfall.jmx")]
        command += ["-l", str(samples), "-j", f"{folder}/jmeter.log"]
        command += [f"-J{name}={value}" for name, value in properties.items()]
        done = subprocess.run(command, env=target.env, cwd=folder, capture_output=True, text=True)
        rows = list(csv.DictReader(samples.read_text().splitlines())) if samples.exists() else []
    if done.returncode or not rows:
        raise BenchError(f"JMeter took no samples: {(done.stdout + done.stderr).strip()[-1000:]}")
    return rows


def percentiles(rows: list[dict[str, str]], label: str) -> Percentiles:
    times = sorted(float(row["elapsed"]) for row in rows if row["label"] == label)
    return {str(p): times[len(times) * p // 100] for p in (50, 75, 90, 95, 99) if times}


def run(target: Target, options: Options, result: Result) -> None:
    progress("jmeter -n -t flagfall.jmx")
    rows = play(target, options)
    good = [row["label"] for row in rows if row["success"] == "true"]
    result.add("Reports", [good.count("report")], "")
    result.add("Whole rides", [good.count("history")], "")
    latencies = {label: [percentiles(rows, label)] for label in PLOTTED}
    for label, turns in latencies.items():
        result.add_percentile(f"p99 of {label}", turns, "99")
    result.plot_latency("Requests, as JMeter timed them", **latencies)
    result.judge("Every assertion held", len(good) == len(rows))
    result.judge("Reports were made and rides completed", {"report", "history"} <= set(good))
    failures = {f"{r['label']} ({r['responseCode']})" for r in rows if r["success"] != "true"}
    result.notes += [f"A sample failed: {failure}" for failure in sorted(failures)]
    check_invariants(target, result)
