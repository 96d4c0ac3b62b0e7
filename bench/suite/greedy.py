"""Other people's metered rides, while one caller reads long trails, statements or lists."""

import contextlib
import itertools
import os
import statistics
import struct
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from .calls import Call, send
from .crowd import CENTRE, CITY, put_city
from .database import Database
from .options import Options
from .processes import peak_memory_mb
from .results import Result
from .rides import PATIENT, check_invariants, stand
from .target import BenchError, Target, private_only, progress

obstacle = private_only

TARIFF = {"base": 250, "per_km": 150, "per_minute": 40, "minimum": 500, "pricing": "metered"}
# The most that the limits allow, which is over ten times the usual.
LONG_TRAIL, USUAL_TRAIL, LONG_HISTORY = 100_000, 300, 2999
STEP_S, STEP_M, METRES_PER_DEGREE = 4, 40, 111_195.08
CONNECTIONS = 64
STATEMENT = f"/v1/statements/me?city={CITY}&from={{0}}&to={{0}}"
BACKDATE = """
    UPDATE trips.events SET at = at - interval '{seconds} s' WHERE trip_id = '{trip}';
    UPDATE trips.trips SET status_since = status_since - interval '{seconds} s' WHERE id = '{trip}';
    INSERT INTO geo.trails VALUES (now(), '{driver}', '\\x{fixes}')"""
COPY_TRIP = """
    WITH copies AS MATERIALIZED (SELECT flagfall.new_id() AS id FROM generate_series(1, {count})),
    history AS (
        INSERT INTO trips.events
        SELECT (jsonb_populate_record(event, jsonb_build_object('trip_id', copies.id))).*
        FROM trips.events AS event, copies WHERE trip_id = '{trip}'),
    receipts AS (
        INSERT INTO trips.receipts
        SELECT (jsonb_populate_record(receipt, jsonb_build_object('trip_id', copies.id))).*
        FROM trips.receipts AS receipt, copies WHERE trip_id = '{trip}'),
    lines AS (
        INSERT INTO trips.receipt_lines SELECT copies.id, amount, number, kind, name
        FROM trips.receipt_lines, copies WHERE trip_id = '{trip}')
    INSERT INTO trips.trips
    SELECT (jsonb_populate_record(trip, jsonb_build_object('id', copies.id))).*
    FROM trips.trips AS trip, copies WHERE trip.id = '{trip}';
    ANALYZE trips.trips"""


def packed_trail(count: int) -> bytes:
    """Due north from the first stand until now, as geo-svc/core/trails/trail.c stores fixes."""
    began_ms, start = int(time.time() - STEP_S * (count - 1)) * 1000, stand(0)
    return b"".join(
        (began_ms + 1000 * STEP_S * step).to_bytes(6, "little")
        + struct.pack("<iiHH", round(1e7 * (start["lat"] + step * STEP_M / METRES_PER_DEGREE)),
                      round(1e7 * start["lon"]), 5, 1000)
        for step in range(count)
    )


@dataclass
class Spell:
    """What the other people met with."""

    completions_ms: list[float] = field(default_factory=list)
    wrong_fares: int = 0
    refused_reads: int = 0


class Ride:
    """A metered ride with its trail stored, ready to be completed."""

    def __init__(self, target: Target, database: Database, name: str, fixes: int) -> None:
        self.target, self.fixes, self.token = target, fixes, target.mint("driver", name)
        target.call("PUT", "/v1/drivers/me", {"online": True}, self.token)
        booking = {"pickup": stand(0), "dropoff": CENTRE, "rider_id": f"{name}-rider"}
        self.id = target.call("POST", "/v1/ride-requests", booking)["id"]
        self.path = f"/v1/trips/{self.id}"
        target.call("POST", f"{self.path}/assign", {"driver_id": name})
        for action in ("arrive", "start"):
            target.call("POST", f"{self.path}/{action}", None, self.token)
        database.value(BACKDATE.format(seconds=STEP_S * fixes, trip=self.id, driver=name,
                                       fixes=packed_trail(fixes).hex()))

    def finish(self, spell: Spell) -> None:
        began = time.monotonic()
        self.target.call("POST", f"{self.path}/complete", None, self.token)
        spell.completions_ms.append(1000 * (time.monotonic() - began))
        try:
            metered_m = self.target.call("GET", f"{self.path}/receipt")["meter"]["distance_m"]
        except BenchError:
            metered_m = 0
        spell.wrong_fares += abs(metered_m - STEP_M * (self.fixes - 1)) > 1
        try:
            self.target.call("GET", f"{self.path}/trail", None, self.token)
            self.target.call("GET", "/v1/statements/me", None, self.token, city=CITY,
                             **dict.fromkeys(("from", "to"), today()))
        except BenchError:
            spell.refused_reads += 1


def today() -> str:
    return time.strftime("%Y-%m-%d", time.gmtime())


def greedy_calls(target: Target, database: Database) -> dict[str, list[Call]]:
    long_ride = Ride(target, database, "greedy", LONG_TRAIL)
    long_ride.finish(Spell())
    database.value(COPY_TRIP.format(trip=long_ride.id, count=LONG_HISTORY))
    return {
        "nobody": [],
        "long trails": [Call("GET", f"{long_ride.path}/trail", "rider", "greedy-rider")],
        "statements": [Call("GET", STATEMENT.format(today()), "driver", "greedy")],
        "lists of 500": [Call("GET", "/v1/trips?limit=500", "rider", "greedy-rider")],
    }


def ride_beside(target: Target, database: Database, calls: list[Call], seconds: int) -> Spell:
    spell, until = Spell(), time.monotonic() + seconds
    with ThreadPoolExecutor() as pool:
        greed = calls and pool.submit(send, target, "trip", calls, repeat=True, seconds=seconds,
                                      connections=CONNECTIONS, rate=200, replies=os.devnull)
        for number in itertools.takewhile(lambda _: time.monotonic() < until, itertools.count()):
            Ride(target, database, f"other-{until}-{number}", USUAL_TRAIL).finish(spell)
        if greed:
            greed.result()
    return spell


def run(target: Target, options: Options, result: Result) -> None:
    put_city(target, 0, tariff=TARIFF, dispatch=PATIENT)
    with contextlib.closing(Database(target)) as database:
        for what, calls in greedy_calls(target, database).items():
            progress(f"Rides beside {what}")
            spells = [ride_beside(target, database, calls, options.seconds)
                      for _ in range(options.turns)]
            times_ms = [spell.completions_ms for spell in spells]
            result.add(f"Beside {what}: completing, p50", map(statistics.median, times_ms), "ms")
            result.add("  slowest", map(max, times_ms), "ms")
            result.add("  rides", map(len, times_ms), "")
            result.add("  with a read refused", (spell.refused_reads for spell in spells), "",
                       at_most=0)
            result.judge("Everybody else's fare was that of their trail",
                         not any(spell.wrong_fares for spell in spells))
    for daemon in ("geo-svc", "trip-svc"):
        result.add(f"{daemon}'s peak memory", [peak_memory_mb(target.pid(daemon))], "MB")
    check_invariants(target, result)
