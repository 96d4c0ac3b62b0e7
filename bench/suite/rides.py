"""The benchmarks' riders and trips: making them, checking them, and clearing them away."""

import contextlib
import subprocess
from typing import Iterator

from .calls import Call, exchange, fetch
from .crowd import CENTRE, CITY
from .results import Result
from .target import BenchError, Target

UNDER_WAY = ("searching", "accepted", "arrived", "in_progress")
# Nothing times out, and a search reaches only the drivers at its own stand.
PATIENT = {
    "offer_s": 600,
    "search_s": 3600,
    "silence_s": 3600,
    "radius_m": 100,
    "max_radius_m": 100,
}


def stand(number: int) -> dict[str, float]:
    """One of 1,520 places over 200 m apart, in a strip of the city that the crowd never enters."""
    row, column = divmod(number % 1520, 8)
    return {"lat": round(44.81 + 0.002 * row, 6), "lon": round(-30.295 + 0.003 * column, 6)}


def booking(number: int) -> Call:
    ride = {"pickup": stand(number), "dropoff": CENTRE}
    return Call("POST", "/v1/ride-requests", "rider", f"~rider{number}", ride)


def book(target: Target, count: int) -> list[str]:
    return [trip["id"] for trip in fetch(target, "dispatch", list(map(booking, range(count))))]


def as_operator(method: str, path: str, body: object = None) -> Call:
    return Call(method, path, "operator", "bench", body)


def set_online(target: Target, drivers: list[str], online: bool) -> None:
    calls = [Call("PUT", "/v1/drivers/me", "driver", each, {"online": online}) for each in drivers]
    fetch(target, "trip", calls)


@contextlib.contextmanager
def on_duty(target: Target, drivers: list[str]) -> Iterator[None]:
    try:
        set_online(target, drivers, True)
        yield
    finally:
        if not target.state:
            set_online(target, drivers, False)


def cancel_trips(target: Target) -> None:
    """All that are under way in the benchmarks' city."""
    for status in UNDER_WAY:
        while trips := target.call("GET", "/v1/trips", city=CITY, status=status, limit=500)[
            "trips"
        ]:
            calls = [as_operator("POST", f"/v1/trips/{trip['id']}/cancel") for trip in trips]
            if not exchange(target, "trip", calls)[0].succeeded:
                break


def clear_away(target: Target) -> None:
    cancel_trips(target)
    with contextlib.suppress(BenchError):  # it may not be there
        target.call("DELETE", f"/v1/cities/{CITY}")


def check_invariants(target: Target, result: Result) -> None:
    if "FLAGFALL_DATABASE_URL" not in target.env:
        result.notes.append("flagfall check was not run, since FLAGFALL_DATABASE_URL is not set.")
        return
    command = [str(target.programs / "flagfall"), "check"]
    check = subprocess.run(command, env=target.env, capture_output=True, text=True)
    result.judge("flagfall check finds every invariant whole", check.returncode == 0)
    lines = (check.stdout + check.stderr).splitlines() if check.returncode else []
    result.notes += [line for line in lines if not line.startswith("ok")]
