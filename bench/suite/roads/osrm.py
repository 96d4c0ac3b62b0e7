"""The OSRM that --osrm names. Its CPU can be read only if it runs on this machine."""

import os
import pathlib
import re
import subprocess
import tempfile
import urllib.parse
from typing import Sequence

from ..calls import Call
from ..rides import as_operator
from ..target import BenchError
from .maps import Pair, Point, Usage, usage_of


def server_pid(url: str) -> int:
    parts = urllib.parse.urlsplit(url)
    command = [
        "ss",
        "--no-header",
        "--listening",
        "--tcp",
        "--processes",
        f"sport = {parts.port or 80}",
    ]
    pids = re.findall(r"pid=(\d+)", subprocess.check_output(command, text=True))
    if not pids or parts.hostname not in ("127.0.0.1", "localhost", "::1"):
        raise BenchError(f"{url} is not a server of yours on this machine's loopback address")
    return int(pids[0])


def import_map(pid: int, profile: str, path: pathlib.Path) -> Usage:
    """With the programs that lie beside the running server."""
    programs = pathlib.Path(f"/proc/{pid}/exe").resolve().parent
    with tempfile.TemporaryDirectory(prefix="flagfall-osrm-") as folder:
        link = pathlib.Path(folder, "map.osm.pbf")
        link.symlink_to(path.resolve())
        extract = usage_of(
            [programs / "osrm-extract", "--profile", profile, link], dict(os.environ)
        )
        contract = usage_of([programs / "osrm-contract", f"{folder}/map.osrm"], dict(os.environ))
    return Usage(
        extract.wall_s + contract.wall_s,
        extract.cpu_s + contract.cpu_s,
        max(extract.peak_mb, contract.peak_mb),
    )


def coordinates(points: Sequence[Point]) -> str:
    return ";".join(f"{lon},{lat}" for lat, lon in points)


def route_call(pair: Pair) -> Call:
    """With its whole line, as Flagfall's has, and without the hints that Flagfall's lacks."""
    path = f"/route/v1/driving/{coordinates(pair)}?overview=full&skip_waypoints=true"
    return as_operator("GET", path)


def table_call(origins: Sequence[Point], goals: Sequence[Point]) -> Call:
    sources = ";".join(map(str, range(len(origins))))
    destinations = ";".join(str(len(origins) + number) for number in range(len(goals)))
    query = f"sources={sources}&destinations={destinations}&skip_waypoints=true"
    return as_operator("GET", f"/table/v1/driving/{coordinates([*origins, *goals])}?{query}")
