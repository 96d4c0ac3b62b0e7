"""A whole run as plain data: where and how it was made, and every turn of every figure."""

import dataclasses
import datetime
import os
import pathlib
import platform
import re
import subprocess
import urllib.parse
from typing import Any, Optional

from .options import Options
from .results import Result
from .target import ROOT


def commit() -> str:
    command = ["git", "-C", str(ROOT), "describe", "--always", "--dirty"]
    try:
        return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).strip()
    except (OSError, subprocess.CalledProcessError):
        return "unknown"


def hardware() -> dict[str, object]:
    models = re.findall(r"model name\s*: (.*)", pathlib.Path("/proc/cpuinfo").read_text())
    return {
        "cpu": models[0] if models else platform.machine(),
        "cores": len(os.sched_getaffinity(0)),
        "memory_gb": round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9, 1),
        "kernel": platform.release(),
        "load_average": round(os.getloadavg()[0], 2),
    }


def circumstances(url: Optional[str], options: Options) -> dict[str, Any]:
    """To be taken before the first benchmark, while the load average is others' work."""
    return {
        "started_at": datetime.datetime.now(datetime.timezone.utc).isoformat(timespec="seconds"),
        "commit": commit(),
        "target": urllib.parse.urlsplit(url).netloc.rpartition("@")[2] if url else "private stack",
        "hardware": hardware(),
        "options": dataclasses.asdict(options),
    }


def result_json(result: Result) -> dict[str, Any]:
    figures = [
        {**dataclasses.asdict(figure), "median": figure.value, "met": figure.met}
        for figure in result.figures
    ]
    return {**dataclasses.asdict(result), "figures": figures, "outcome": result.outcome}
