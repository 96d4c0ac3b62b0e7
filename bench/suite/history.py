"""The hot queries with millions of finished trips, against the same with one."""

import contextlib
import os
import signal
import statistics
from dataclasses import dataclass, field
from typing import Any, Optional

from psycopg2.extras import Json

from .calls import fetch
from .crowd import CITY, add_city
from .daemons import DAEMONS
from .database import BASELINES, Database
from .options import Options
from .results import Result
from .rides import PATIENT, booking as booking_call, set_online
from .target import BenchError, Target, progress, wait_for

WAITING, WARM_UPS, RIDES = 20, 3, 15
# An index gains up to three levels, so a look-up that touched two buffers may touch five.
MOST_GROWTH, SPARE_BUFFERS = 2.5, 10
# As sql/session.sql sets them.
PLANNING = (
    "SET jit = off; SET plan_cache_mode = force_generic_plan;"
    "SET enable_seqscan = off; SET enable_bitmapscan = off"
)
RIDER = {"role": "rider", "id": "rider1"}
DRIVER = {"role": "driver", "id": "driver1"}
OPERATOR = {"role": "operator", "id": "bench"}
STEPS = {"arrive": "pickup", "start": "pickup", "complete": "dropoff"}
LISTS: dict[str, dict[str, Any]] = {
    "a rider's": {"caller": RIDER},
    "a driver's": {"caller": DRIVER},
    "all": {},
    "by status": {"status": "searching"},
    "by city and status": {"city": CITY, "status": "searching"},
    "of a quiet city": {"city": "quiet"},
    "of a rare product": {"product": "pool"},
}


@dataclass
class Costs:
    """What each of trip-svc's functions costs, called as trip-svc calls it."""

    database: Database
    buffers: dict[str, list[float]] = field(default_factory=dict)
    times_ms: dict[str, list[float]] = field(default_factory=dict)

    def call(self, name: str, function: str, **command: object) -> Any:
        """Measures a call and undoes it, then makes it again for its answer."""
        query = f"SELECT outcome, body FROM trips.{function}(%s)"
        with self.database.connection.cursor() as cursor:
            cursor.execute("SAVEPOINT measured")
            cursor.execute(f"EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) {query}", [Json(command)])
            plan = cursor.fetchone()[0][0]
            cursor.execute(f"ROLLBACK TO measured; {query}", [Json(command)])
            outcome, body = cursor.fetchone()
        if outcome not in ("ok", "created"):
            raise BenchError(f"{function} answered {outcome}")
        touched = plan["Plan"]["Shared Hit Blocks"] + plan["Plan"]["Shared Read Blocks"]
        self.buffers.setdefault(name, []).append(touched)
        self.times_ms.setdefault(name, []).append(plan["Execution Time"])
        return body

    def match(self, booking: dict[str, Any]) -> str:
        """Gives the trip, accepted."""
        trip = self.call("Booking", "trip_create", caller=RIDER, rider_id=RIDER["id"], **booking)
        self.call("A round's read", "round_read", holder="bench", limit=500)
        proposal = {"trip_id": trip["id"], "drivers": [{"id": DRIVER["id"], "distance_m": 500}]}
        self.call("Making an offer", "offers_create", proposals=[proposal])
        self.call("The relay's claim", "outbox_claim")
        (offer,) = self.call("A driver's record", "driver_get", caller=DRIVER)["offers"]
        self.call("Accept", "trip_apply", caller=DRIVER, action="accept", offer_id=offer["id"])
        return str(trip["id"])

    def look_around(self) -> None:
        self.call("A rider's current trip", "trip_current", caller=RIDER)
        self.call("A driver's current trip", "trip_current", caller=DRIVER)
        self.call("Deadlines", "deadlines_fire")
        self.call("Silent drivers", "silent_drivers_claim")
        self.call("Demand", "demand_read", city=CITY, limit=100, window_s=900, advice=True)
        self.call("The census", "census")
        for name, wanted in LISTS.items():
            self.call(f"List, {name}", "trip_list", **{"caller": OPERATOR, "limit": 1, **wanted})

    def ride(self, booking: dict[str, Any]) -> None:
        self.database.value("BEGIN")
        trip = self.match(booking)
        self.look_around()
        for action, stop in STEPS.items():
            car = {**booking["ride"][stop], "accuracy_m": 5}
            self.call(
                action.title(), "trip_apply", caller=DRIVER, action=action, trip_id=trip, car=car
            )
        self.database.value("ROLLBACK")


def measure(target: Target, booking: dict[str, Any]) -> dict[str, tuple[float, float]]:
    """The median buffers and milliseconds of each call."""
    with contextlib.closing(Database(target)) as database:
        database.value("VACUUM ANALYZE trips.trips, trips.events, trips.offers, trips.drivers")
        database.value(PLANNING)
        costs = Costs(database)
        for _ in range(WARM_UPS + RIDES):
            costs.ride(booking)
    return {
        name: (
            statistics.median(costs.buffers[name][WARM_UPS:]),
            statistics.median(costs.times_ms[name][WARM_UPS:]),
        )
        for name in costs.buffers
    }


def set_scene(target: Target, database: Database) -> None:
    """One finished trip and some that wait. The daemons then stop, as they would add noise."""
    add_city(target, **PATIENT)
    set_online(target, ["~driver"], True)
    # One at a time, or the pages that hold them, and so the buffers, would differ from run to run.
    trips = [fetch(target, "dispatch", [booking_call(n)])[0] for n in range(WAITING + 1)]
    path = f"/v1/trips/{trips[0]['id']}"
    target.call("POST", f"{path}/assign", {"driver_id": "~driver"})
    for action in "arrive", "start", "complete":
        target.call("POST", f"{path}/{action}", {}, target.mint("driver", "~driver"))
    for daemon in reversed(DAEMONS):
        os.kill(target.pid(daemon), signal.SIGTERM)
        wait_for(f"{daemon} to stop", lambda: not database.backends(daemon))
    database.value("DELETE FROM trips.leases")
    # No commit is measured, so the log would only slow the filling.
    for table in "offers", "ratings", "alarms", "events", "trips":
        database.value(f"ALTER TABLE trips.{table} SET UNLOGGED")


def obstacle(url: Optional[str]) -> str:
    return "it fills a database of its own" if url else ""


def run(target: Target, options: Options, result: Result) -> None:
    with contextlib.closing(Database(target)) as database:
        set_scene(target, database)
        booking = database.value(
            """SELECT jsonb_build_object(
                'city', city, 'dispatch', dispatch, 'billing', billing,
                'ride', ride || jsonb_build_object('fare', trips.money_json(trip, fare)),
                'fare_lines', (SELECT jsonb_agg(line) FROM trips.receipt_lines AS line))
            FROM trips.trips AS trip WHERE status = 'completed'"""
        )
        without = measure(target, booking)
        progress(f"Adding {options.history:,} finished trips")
        database.value((BASELINES / "history.sql").read_text() % {"count": options.history})
        size = database.value("SELECT pg_database_size(current_database())")
    result.add("The database", [size / 1e6], "MB")
    for name, (buffers, time_ms) in measure(target, booking).items():
        first_buffers, first_ms = without[name]
        result.add(f"{name}: buffers, from {first_buffers:g}", [buffers], "")
        result.add(f"  time, from {first_ms:.2f} ms", [time_ms], "ms")
        result.judge(
            "No call touches more buffers than deeper indexes explain",
            buffers <= first_buffers * MOST_GROWTH + SPARE_BUFFERS,
        )
