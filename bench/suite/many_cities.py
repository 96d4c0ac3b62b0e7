"""Starting geo-svc, and its long lists, with as many cities and zones as there may be."""

import contextlib
import hashlib
import json
import math
import pathlib
import struct
import time
from typing import Any

from psycopg2.extras import execute_values

from .database import Database
from .options import Options
from .processes import family_cpu_s, family_stopped
from .results import Result
from .target import Target, is_ready, private_only, wait_for

obstacle = private_only
# The cities' radius in degrees. Where they overlap, every one is the neighbour of every other.
LAYOUTS = {"apart": 0.1, "overlapping": 16}
TARGETS = {"s": 10, "ms": 50}
TARIFF = {"base": 250, "per_km": 150, "per_minute": 40, "minimum": 500}
# geo-svc stores a city with every setting spelled out, and expects to find it so.
STORED_RULES = {
    "products": ["ride", "pool", "delivery"],
    "tariff": {**TARIFF, "pricing": "upfront", "waiting_per_minute": 0, "free_waiting_s": 180,
               "cancellation_fee": 0, "free_cancel_s": 120},
    "class_tariffs": [],
    "dispatch": {"mode": "direct", "policy": "assignment", "offer_s": 15, "search_s": 300,
                 "radius_m": 3000, "max_radius_m": 15000, "grab_size": 10, "no_show_s": 300,
                 "silence_s": 180, "travel_factor": 1.0, "lead_s": 1200, "bid_s": 30,
                 "bid_min_percent": 70, "bid_max_percent": 200, "pin": False},
    "pool": {"wait_s": 300, "detour_s": 180, "discount_percent": 25},
    "delivery": {"answer_s": 300, "lead_s": 900, "freshness_s": 2400, "orders_max": 3},
    "demand": {"window_s": 600, "advice": True, "surge_max": 1.0},
}
LISTS: dict[str, tuple[str, dict[str, int]]] = {
    "500 cities": ("/v1/cities", {"limit": 500}),
    "a city's zones": ("/v1/cities/c0/zones", {}),
    "a city's outline": ("/v1/cities/c0/outline", {}),
}


def centre(number: int) -> dict[str, float]:
    return {"lat": 20 + number // 50 * 0.5, "lon": 60 + number % 50 * 0.5}


def stored_disc(middle: dict[str, float], radius_degrees: float) -> bytes:
    """One ring of 64 vertices, as S2 encodes a polygon without compression, and its checksum."""
    encoded = b"\x01\x01\x80\x04"
    for step in range(64):
        north = math.radians(middle["lat"] + radius_degrees * math.sin(step * math.tau / 64))
        east = math.radians(middle["lon"] + radius_degrees * math.cos(step * math.tau / 64))
        across = math.cos(north)
        encoded += struct.pack(
            "<3d", across * math.cos(east), across * math.sin(east), math.sin(north)
        )
    return encoded + hashlib.sha256(encoded).digest()


def store_cities(cursor: Any, numbers: range, radius_degrees: float) -> None:
    """Straight into PostgreSQL, which takes a second where the API would take a minute."""
    city: dict[str, Any] = {"name": "Benchmark", "currency": "USD", "timezone": "UTC"}
    city.update(STORED_RULES)
    discs = {f"c{n}": stored_disc(centre(n), radius_degrees) for n in numbers}
    rows = [(name, json.dumps({"id": name, **city}), disc) for name, disc in discs.items()]
    template = "(%s, nextval('geo.revisions'), %s, %s)"
    execute_values(cursor, "INSERT INTO geo.cities VALUES %s", rows, template)


def store_ranks(cursor: Any, city: int, count: int) -> None:
    """In rows of 25, from the city's centre."""
    lat, lon = centre(city).values()
    rank = {"city": f"c{city}", "name": "Rank", "kind": "rank", "grace_s": 300}
    rank |= {"surcharge": 0, "dropoff_surcharge": 0, "flat_fare": 0}
    rows = [
        (
            f"c{city}",
            f"z{n}",
            json.dumps({"id": f"z{n}", **rank}),
            stored_disc({"lat": lat + n // 25 * 0.002, "lon": lon + n % 25 * 0.002}, 0.0005),
        )
        for n in range(count)
    ]
    template = "(%s, %s, nextval('geo.revisions'), currval('geo.revisions'), %s, %s)"
    execute_values(cursor, "INSERT INTO geo.zones VALUES %s", rows, template)
    cursor.execute("SELECT geo.zones_changed(%s)", [f"c{city}"])


def loop_cpu_ms(pid: int) -> float:
    """Of the first thread alone: the time for which every other request had to wait."""
    return int(pathlib.Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e6


def store_all(target: Target, cities: int, zoned: int, ranks: int, radius_degrees: float) -> None:
    with contextlib.closing(Database(target)) as database, database.connection as connection:
        connection.cursor().execute("DELETE FROM geo.cities")
        store_cities(connection.cursor(), range(cities), radius_degrees)
        for city in range(zoned):
            store_ranks(connection.cursor(), city, ranks)


def measure(target: Target, result: Result, cities: int) -> dict[tuple[str, str], float]:
    """Starts a copy of geo-svc and asks it for each list. Gives figures by name and unit."""
    started, database_s = time.monotonic(), family_cpu_s(target.pid("postgres"))
    with target.beside("geo-svc") as (url, pid):
        wait_for("geo-svc to be ready", lambda: is_ready(url), within_s=900)
        figures = {
            ("Start, until ready", "s"): time.monotonic() - started,
            ("Start, geo-svc's CPU", "s"): family_cpu_s(pid),
            ("Start, PostgreSQL's CPU", "s"): family_cpu_s(target.pid("postgres")) - database_s,
        }
        copy = Target({**target.env, "FLAGFALL_URL": url}, None, target.programs)
        for name, (path, query) in LISTS.items():
            before_ms = loop_cpu_ms(pid)
            copy.call("GET", path, **query)
            figures[f"The loop's CPU for {name}", "ms"] = loop_cpu_ms(pid) - before_ms
        result.judge("Every city is listed", len(list(copy.listed("/v1/cities"))) == cities)
    return figures


def run(target: Target, options: Options, result: Result) -> None:
    cities, zoned, ranks = (50, 2, 20) if options.quick else (2000, 20, 500)
    result.notes.append(f"{cities} cities and {zoned * ranks} ranks, of 64 vertices each.")
    # Or the stack's own copy would load them too, and its share of PostgreSQL's time be counted.
    with family_stopped(target.pid("geo-svc")):
        for layout, radius_degrees in LAYOUTS.items():
            store_all(target, cities, zoned, ranks, radius_degrees)
            turns = [measure(target, result, cities) for _ in range(options.turns)]
            for name, unit in turns[0]:
                values = (turn[name, unit] for turn in turns)
                result.add(f"{name}, {layout}", values, unit, at_most=TARGETS[unit])
