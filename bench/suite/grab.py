"""The grab race: each trip is offered to many drivers, who all accept at once."""

import collections
from typing import Any

from .calls import Call, exchange, fetch
from .crowd import add_city
from .options import Options
from .results import Result
from .rides import PATIENT, as_operator, book, cancel_trips, check_invariants, on_duty, stand
from .target import Load, Target, progress, wait_for

RACES_AT_ONCE = 4
# For each trip, the status that each of its drivers got.
Races = dict[str, dict[str, int]]


def report(target: Target, stands: list[list[str]]) -> dict[str, Any]:
    """Each driver's reply, which has their offers and trips."""
    calls = [
        Call("POST", "/v1/locations", "driver", driver, stand(number))
        for number, drivers in enumerate(stands)
        for driver in drivers
    ]
    return {call.caller: reply for call, reply in zip(calls, fetch(target, "geo", calls))}


def all_are_available(target: Target, stands: list[list[str]]) -> bool:
    """As geo-svc sees it, which trails the database."""
    if any(news["offers"] or news["trips"] for news in report(target, stands).values()):
        return False
    path = "/v1/nearby?lat={lat}&lon={lon}&radius_m=50&limit=500"
    calls = [as_operator("GET", path.format(**stand(number))) for number in range(len(stands))]
    return all(
        {driver["id"] for driver in found["drivers"]} == set(drivers)
        for found, drivers in zip(fetch(target, "geo", calls), stands)
    )


def await_offers(target: Target, stands: list[list[str]]) -> dict[str, dict[str, str]]:
    """For each trip, the offer that each driver holds."""
    offers: dict[str, dict[str, str]] = {}

    def all_are_offered() -> bool:
        for driver, news in report(target, stands).items():
            for offer in news["offers"]:
                offers.setdefault(offer["trip_id"], {})[driver] = offer["id"]
        return sum(map(len, offers.values())) == sum(map(len, stands))

    wait_for("an offer to every driver", all_are_offered, every_s=0.5)
    return offers


def race(target: Target, offers: dict[str, dict[str, str]], racers: int) -> tuple[Load, Races]:
    calls = [
        Call("POST", f"/v1/offers/{offer}/accept", "driver", driver)
        for held in offers.values()
        for driver, offer in held.items()
    ]
    load, replies = exchange(
        target, "trip", calls, volley=racers, connections=RACES_AT_ONCE * racers
    )
    statuses = {call.caller: reply.status for call, reply in zip(calls, replies)}
    return load, {trip: {each: statuses[each] for each in held} for trip, held in offers.items()}


def judge(result: Result, races: Races, trips: list[dict[str, Any]]) -> None:
    for trip in trips:
        statuses = races[trip["id"]]
        winners = [driver for driver, status in statuses.items() if status == 200]
        result.judge("Each trip had exactly one 200", len(winners) == 1)
        result.judge("Every other accept got 409", set(statuses.values()) <= {200, 409})
        result.judge(
            "The winner is the trip's driver",
            winners == [trip["driver_id"]] and trip["status"] == "accepted",
        )


def turn(target: Target, stands: list[list[str]], result: Result) -> Load:
    wait_for("the drivers to be free", lambda: all_are_available(target, stands), every_s=0.5)
    trips = book(target, len(stands))
    load, races = race(target, await_offers(target, stands), len(stands[0]))
    judge(
        result, races, fetch(target, "trip", [as_operator("GET", f"/v1/trips/{t}") for t in trips])
    )
    cancel_trips(target)
    return load


def add_figures(result: Result, loads: list[Load], options: Options) -> None:
    name = f"Races of {options.racers} drivers, {RACES_AT_ONCE} at a time"
    result.add(name, (options.races / load.seconds for load in loads), "/s")
    result.add("Accepts answered", (load.sent / load.seconds for load in loads), "/s")
    latencies = {
        "winners": [load.latency_ms for load in loads],
        "losers": [load.refusal_latency_ms for load in loads],
    }
    for who, turns in latencies.items():
        for percentile in ("50", "99"):
            result.add_percentile(f"p{percentile} of {who}", turns, percentile)
    result.plot_latency("Accepts", **latencies)
    statuses: collections.Counter[str] = collections.Counter()
    for load in loads:
        statuses.update(load.statuses)
    counts = (f"{count:,} got {status}" for status, count in sorted(statuses.items()))
    result.notes.append(f"Of the accepts, {', '.join(counts)}.")


def run(target: Target, options: Options, result: Result) -> None:
    add_city(target, **PATIENT, mode="grab", grab_size=options.racers)
    stands = [
        [f"~racer{number}.{place}" for place in range(options.racers)]
        for number in range(options.races)
    ]
    loads = []
    with on_duty(target, [driver for drivers in stands for driver in drivers]):
        for number in range(1, options.turns + 1):
            loads.append(turn(target, stands, result))
            progress(f"Turn {number}: {options.races / loads[-1].seconds:,.0f} races a second")
    add_figures(result, loads, options)
    check_invariants(target, result)
