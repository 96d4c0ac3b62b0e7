"""Cities with maps: making them, teaching them, and asking them the way."""

import csv
import datetime
import pathlib
import re
import subprocess
import tempfile
from typing import Any, Iterable, NamedTuple, Sequence

from ..calls import Call, fetch
from ..crowd import CITY, put_city
from ..rides import as_operator
from ..target import BenchError, Target, wait_for
from ..travel_fit import TRIPS

OSM = TRIPS.parent / "osm"

Point = tuple[float, float]  # latitude and longitude
Pair = tuple[Point, Point]


class Usage(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float


def usage_of(command: Sequence[object], env: dict[str, str]) -> Usage:
    """GNU time starts the command, since a child of Python would begin with Python's memory."""
    words = ["/usr/bin/time", "--format=%e %U %S %M", *map(str, command)]
    done = subprocess.run(words, env=env, capture_output=True, text=True)
    if done.returncode:
        raise BenchError(done.stderr.strip()[-500:])
    wall_s, user_s, system_s, peak_kib = map(float, done.stderr.split()[-4:])
    return Usage(wall_s, user_s + system_s, peak_kib * 1024 / 1e6)


def read_table(name: str) -> list[dict[str, str]]:
    with (OSM / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def reference_routes(name: str) -> dict[Pair, float]:
    """The metres of each of OSRM's routes on that extract."""

    def end(row: dict[str, str], side: str) -> Point:
        return float(row[f"{side}_lat"]), float(row[f"{side}_lon"])

    rows = read_table(f"{name}.routes.csv")
    return {(end(row, "from"), end(row, "to")): float(row["distance_m"]) for row in rows}


def points_of(pairs: Iterable[Pair]) -> list[Point]:
    return [point for pair in pairs for point in pair]


def as_json(point: Point) -> dict[str, float]:
    return {"lat": point[0], "lon": point[1]}


def draw_city(target: Target, points: Sequence[Point], **rules: object) -> None:
    """Moves the benchmarks' city to just round these points."""
    lats, lons = zip(*points)
    south, north, west, east = (
        min(lats) - 0.01,
        max(lats) + 0.01,
        min(lons) - 0.01,
        max(lons) + 0.01,
    )
    corners = [[west, south], [east, south], [east, north], [west, north], [west, south]]
    put_city(target, 0, boundary={"type": "Polygon", "coordinates": [corners]}, **rules)


def import_map(target: Target, path: pathlib.Path) -> Usage:
    """Until the daemons serve it."""
    return usage_of([target.programs / "flagfall", "map", "import", CITY, path], target.env)


def remove_map(target: Target) -> None:
    target.call("DELETE", f"/v1/maps/{CITY}")
    for daemon in ("map", "dispatch"):
        wait_for("the map to go", lambda: not target.metrics(daemon)["flagfall_maps_served"])


class PastTrip(NamedTuple):
    pickup_lat: float
    pickup_lon: float
    dropoff_lat: float
    dropoff_lon: float
    driven_m: float
    duration_s: float
    start_s: float

    @property
    def ends(self) -> Pair:
        return (self.pickup_lat, self.pickup_lon), (self.dropoff_lat, self.dropoff_lon)

    @property
    def end_s(self) -> float:
        return self.start_s + self.duration_s


def clock(unix_s: float) -> str:
    """The benchmarks' city keeps UTC."""
    return f"{datetime.datetime.fromtimestamp(unix_s, datetime.timezone.utc):%Y-%m-%dT%H:%M:%S}"


def learn(target: Target, trips: Iterable[PastTrip]) -> int:
    """Returns how many of them the city now goes by."""
    with tempfile.NamedTemporaryFile("w", prefix="flagfall-trips-", suffix=".csv") as file:
        rows = csv.writer(file)
        rows.writerow([*PastTrip._fields[:4], "pickup_time", "dropoff_time"])
        rows.writerows([*trip[:4], clock(trip.start_s), clock(trip.end_s)] for trip in trips)
        file.flush()
        return int(
            re.findall(r"(\d+) more", target.run("flagfall", "map", "learn", CITY, file.name))[0]
        )


def route_call(pair: Pair, at_s: float = 0) -> Call:
    ends = "from={},{}&to={},{}".format(*pair[0], *pair[1])
    return as_operator("GET", f"/v1/routes?{ends}" + (f"&at={clock(at_s)}Z" if at_s else ""))


def table_call(origins: Sequence[Point], goals: Sequence[Point]) -> Call:
    body = {"from": list(map(as_json, origins)), "to": list(map(as_json, goals))}
    return as_operator("POST", "/v1/travel-times", body)


def routes(target: Target, pairs: Iterable[Pair]) -> list[Any]:
    return fetch(target, "map", list(map(route_call, pairs)))
