"""What zones, queues and trails cost the location path."""

import math
import time
import uuid

from .calls import Call, fetch
from .crowd import CENTRE, CITY, Crowd, driver_id
from .options import Options
from .results import Result
from .rides import as_operator
from .target import Load, Target, progress, wait_for

ZONES = [f"/v1/cities/{CITY}/zones/zone-{number}" for number in range(200)]
# Only by then do trails leave geo-svc as fast as they come.
WARM_UP_S = 20
TRIP_EVERY = 3


def zone(number: int) -> dict[str, object]:
    """Circles of 64 vertices all over the crowd. Every fourth is a rank."""
    row, column = divmod(number, 15)
    kind, radius = ("area", 0.012) if number % 4 else ("rank", 0.003)
    lat, lon = CENTRE["lat"] + 0.024 * (row - 6.5), CENTRE["lon"] + 0.032 * (column - 7)
    angles = (math.tau * (step % 64) / 64 for step in range(65))
    ring = [[lon + 1.4 * radius * math.cos(at), lat + radius * math.sin(at)] for at in angles]
    return {"name": "Zone", "kind": kind, "boundary": {"type": "Polygon", "coordinates": [ring]}}


def set_trips(crowd: Crowd, on_trips: bool, ahead_s: int = 0) -> None:
    """Tells geo-svc of every third driver, as trip-svc would. trip-svc knows nothing of these
    trips, so it ends any that a new copy asks it about, unless their versions are dated ahead."""
    trips = [{"id": str(uuid.uuid4()), "status": "in_progress", "version": 4}] * on_trips
    state: dict[str, object] = {
        "version": time.time_ns() // 10**6 + 1000 * ahead_s,
        "available": not on_trips,
        "reserved": False,
        "vehicle": {},
        "offers": [],
        "trips": trips,
    }
    drivers = map(driver_id, range(0, crowd.drivers, TRIP_EVERY))
    states: list[dict[str, object]] = [{"id": driver, **state} for driver in drivers]
    batches = ({"drivers": states[first:][:200]} for first in range(0, len(states), 200))
    calls = [Call("POST", "/internal/states", "service", "bench", batch) for batch in batches]
    fetch(crowd.target, "geo", calls)


def queued(target: Target) -> int:
    return sum(target.call("GET", f"{path}/queue")["length"] for path in ZONES[::4])


def compare(crowd: Crowd, options: Options, result: Result) -> list[Load]:
    target, watch = crowd.target, [crowd.target.pid("geo-svc")]
    plain, busy, waiting = [], [], []
    for turn in range(1, options.turns + 1):
        wait_for("trails", lambda: target.metrics("geo")["flagfall_trail_fixes_held"] == 0)
        crowd.report_all()
        plain.append(crowd.report(watch, seconds=options.seconds))
        set_trips(crowd, True)
        for number, path in enumerate(ZONES):
            target.call("PUT", path, zone(number))
        crowd.report(seconds=1 if options.quick else WARM_UP_S)
        busy.append(crowd.report(watch, seconds=options.seconds))
        waiting.append(queued(target))
        set_trips(crowd, False)
        fetch(target, "geo", [as_operator("DELETE", path) for path in ZONES])
        progress(f"Turn {turn}: {plain[-1].rate:,.0f} a second, and {busy[-1].rate:,.0f} when busy")

    result.compare(
        "Reports with zones and trips, against without",
        result.add("Reports with zones and trips", (load.rate for load in busy), "/s"),
        result.add("Reports without", (load.rate for load in plain), "/s"),
        at_least=0.85,
    )
    result.add("geo-svc CPU a report, with them", (load.cpu_us(0) for load in busy), "us")
    result.add("geo-svc CPU a report, without", (load.cpu_us(0) for load in plain), "us")
    result.add("Drivers in queues", waiting, "")
    result.verdicts["No trail lost a fix"] = (
        target.metrics("geo")["flagfall_trail_fixes_dropped_total"] == 0
    )
    return plain + busy
