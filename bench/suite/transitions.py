"""Trip transitions over HTTP, against pgbench doing the least that one needs."""

import contextlib
from dataclasses import dataclass
from typing import Optional

from .calls import Call, bodies, exchange, fetch, send
from .crowd import CENTRE, add_city
from .database import Database
from .options import Options
from .processes import family_cpu_s
from .results import Result
from .rides import PATIENT, as_operator, booking, check_invariants, on_duty, stand
from .target import Load, Target, progress

CLIENTS = 32
ACTIONS = ("arrive", "start", "complete")
HISTORY = ["searching", "accepted", "arrived", "in_progress", "completed"]
PROCESSES = ("postgres", "trip-svc", "geo-svc", "redis")


@dataclass
class Turn:
    """Each load's seconds include the wait for the outbox, where that can be seen."""

    loads: dict[str, Load]
    cpu_s: dict[str, float]

    @property
    def count(self) -> int:
        return sum(self.loads[action].succeeded for action in ACTIONS)

    @property
    def rate(self) -> float:
        return self.count / sum(self.loads[action].seconds for action in ACTIONS)

    def cpu_us(self, *names: str) -> float:
        return sum(self.cpu_s[name] for name in names) / self.count * 1e6


@dataclass
class Fleet:
    """Drivers who wait far from the stands, so that only an operator gives them a trip."""

    target: Target
    database: Optional[Database]
    drivers: list[str]

    def cpu_s(self) -> dict[str, float]:
        names = PROCESSES if self.database else ()
        return {name: family_cpu_s(self.target.pid(name)) for name in names}

    def timed(self, calls: list[Call]) -> Load:
        load = send(self.target, "trip", calls, connections=CLIENTS)
        load.seconds += self.database.drain_outbox() if self.database else 0
        return load

    def act(self, trips: dict[str, str], action: str) -> Load:
        paths = {driver: f"/v1/trips/{trip}/{action}" for trip, driver in trips.items()}
        return self.timed([Call("POST", path, "driver", driver) for driver, path in paths.items()])

    def drive(self, places: list[dict[str, float]]) -> None:
        """Each step is checked against the driver's position. These reports are not timed."""
        fetch(self.target, "geo", [Call("POST", "/v1/locations", "driver", driver, place)
                                   for driver, place in zip(self.drivers, places)])

    def assign(self, trips: dict[str, str]) -> Load:
        return self.timed(
            [
                as_operator("POST", f"/v1/trips/{trip}/assign", {"driver_id": driver})
                for trip, driver in trips.items()
            ]
        )

    def histories_are_whole(self, trips: dict[str, str]) -> bool:
        calls = [as_operator("GET", f"/v1/trips/{trip}/events") for trip in trips]
        return all(
            [event["status"] for event in history["events"]] == HISTORY
            and history["events"][-1]["driver_id"] == driver
            for history, driver in zip(fetch(self.target, "trip", calls), trips.values())
        )

    def turn(self, result: Result) -> Turn:
        bookings = list(map(booking, range(len(self.drivers))))
        booked, replies = exchange(self.target, "dispatch", bookings, connections=CLIENTS)
        trips = dict(zip((trip["id"] for trip in bodies(bookings, replies)), self.drivers))
        loads = {"book": booked, "assign": self.assign(trips)}
        cpu_s = dict.fromkeys(self.cpu_s(), 0.0)
        for action in ACTIONS:
            numbers = range(len(self.drivers))
            self.drive([CENTRE if action == "complete" else stand(number) for number in numbers])
            before_s = self.cpu_s()
            loads[action] = self.act(trips, action)
            for name, used in self.cpu_s().items():
                cpu_s[name] += used - before_s[name]

        result.judge("Every request succeeded", all(load.all_succeeded for load in loads.values()))
        result.judge(
            "Every trip has its five events and its own driver", self.histories_are_whole(trips)
        )
        return Turn(loads, cpu_s)


def baseline_turn(target: Target, database: Database, seconds: int) -> tuple[float, float]:
    """Transactions a second, and PostgreSQL's microseconds for each."""
    before_s = family_cpu_s(target.pid("postgres"))
    count, rate = database.pgbench("transition", CLIENTS, 400 * seconds)
    progress(f"  pgbench: {rate:,.0f} a second")
    return rate, (family_cpu_s(target.pid("postgres")) - before_s) / count * 1e6


def add_figures(result: Result, turns: list[Turn], baselines: list[tuple[float, float]]) -> None:
    ours = result.add(f"Transitions, on {CLIENTS} connections", (t.rate for t in turns), "/s")
    if baselines:
        rates, cpu_us = zip(*baselines)
        theirs = result.add(f"pgbench, {CLIENTS} clients", rates, "/s")
        result.compare("Transitions, against pgbench", ours, theirs, at_least=0.5)
        result.add("CPU a transition", (turn.cpu_us(*PROCESSES) for turn in turns), "us")
        result.add("  trip-svc", (turn.cpu_us("trip-svc") for turn in turns), "us")
        result.add("  geo-svc and Redis", (t.cpu_us("geo-svc", "redis") for t in turns), "us")
        result.compare(
            "PostgreSQL CPU, against pgbench's",
            result.add("  PostgreSQL", (turn.cpu_us("postgres") for turn in turns), "us"),
            result.add("PostgreSQL CPU under pgbench", cpu_us, "us"),
        )
        result.notes.append("The time and the CPU include draining the outbox after each step.")
    result.add("Bookings", (turn.loads["book"].rate for turn in turns), "/s")
    result.add("Assignments", (turn.loads["assign"].rate for turn in turns), "/s")
    latencies = {step: [turn.loads[step].latency_ms for turn in turns] for step in turns[0].loads}
    for step, percentiles in latencies.items():
        result.add_percentile(f"p99 of {step}", percentiles, "99")
    result.plot_latency("Each step of a trip", **latencies)


def run(target: Target, options: Options, result: Result) -> None:
    add_city(target, **PATIENT)
    drivers = [f"~driver{number}" for number in range(options.trips)]
    turns, baselines = [], []
    with contextlib.ExitStack() as stack:
        stack.enter_context(on_duty(target, drivers))
        database = Database(target) if target.state else None
        if database:
            stack.callback(database.close)
            database.add_baseline_tables("transition")
        for number in range(1, options.turns + 1):
            turns.append(Fleet(target, database, drivers).turn(result))
            progress(f"Turn {number}, flagfall: {turns[-1].rate:,.0f} a second")
            if database:
                baselines.append(baseline_turn(target, database, options.seconds))
    add_figures(result, turns, baselines)
    check_invariants(target, result)
