"""Phones, as processes of load/phones play them, and what servers use while they report."""

import collections
import contextlib
import json
import math
import subprocess
import time
from dataclasses import dataclass
from typing import Any, Iterator

from ..busy_city import TRIP_EVERY
from ..processes import family_cpu_s
from ..results import Percentiles
from ..target import BenchError, Target, flags_of, wait_for

# What one generator or one copy of geo-svc holds, with room to spare under 20,000 open files.
PHONES_A_PROCESS = 16667
# Several generators wake this seldom, or their wake-ups would take the servers' cores.
TICK_US = 1000
PLACES_CHECKED = 200
GENERATORS = "the generators"


def processes_for(phones: int) -> int:
    return math.ceil(phones / PHONES_A_PROCESS)


def worst(each: list[Percentiles]) -> Percentiles:
    """Of several generators' percentiles, which errs on the slow side."""
    measured = list(filter(None, each))
    return {name: max(one[name] for one in measured) for name in next(iter(measured), {})}


@dataclass
class Tally:
    """The counts are those of load/phones/tally.h. The rest is since the last tally."""

    at_s: float
    counts: collections.Counter[str]
    lateness_ms: Percentiles
    delay_ms: Percentiles
    offers: dict[str, float]  # by trip, on the clock of time.monotonic()


@dataclass
class Spell:
    """A stretch of steady reporting. Its counts are of that time alone."""

    tally: Tally
    rate: float
    cores: dict[str, float]
    generator_cores: float

    @property
    def is_clean(self) -> bool:
        return not any(self.tally.counts[name] for name in ("refusals", "closed", "broken"))

    def cpu_us(self, *names: str) -> float:
        """For a report: of these servers, or of all."""
        return sum(self.cores[name] for name in names or self.cores) / self.rate * 1e6


@dataclass
class Fleet:
    generators: list["subprocess.Popen[str]"]
    shares: list[int]  # the phones of each

    @property
    def phones(self) -> int:
        return sum(self.shares)

    def ask(self, command: str) -> list[Any]:
        answers = []
        for generator in self.generators:
            assert generator.stdin
            with contextlib.suppress(BrokenPipeError):
                print(command, file=generator.stdin, flush=True)
        for generator in self.generators:
            assert generator.stdout and generator.stderr
            if not (line := generator.stdout.readline()):
                raise BenchError(generator.stderr.read().strip() or "load-phones has died")
            answers.append(json.loads(line))
        return answers

    def set_rate(self, rate: float) -> None:
        self.ask(f"rate {rate / len(self.generators)}")

    def tally(self) -> Tally:
        answers = self.ask("tally")
        return Tally(
            time.monotonic(),
            sum((collections.Counter(each["counts"]) for each in answers), collections.Counter()),
            worst([each["lateness_ms"] for each in answers]),
            worst([each["delay_ms"] for each in answers]),
            {trip: at_s for each in answers for trip, at_s in each["offers"].items()},
        )

    def places(self) -> dict[str, dict[str, float]]:
        """Where some of the drivers who are on no trip last said that they were."""
        answers = self.ask(f"places {math.ceil(PLACES_CHECKED / len(self.generators))}")
        return {driver: place for each in answers for driver, place in each.items()}

    def await_all(self) -> None:
        wait_for(
            f"{self.phones:,} phones to connect",
            lambda: self.tally().counts["connected"] == self.phones,
            within_s=120 + self.phones // 200,
        )

    def spell(self, seconds: float, servers: dict[str, list[int]]) -> Spell:
        """Watches these processes, and their children, while the phones go on reporting."""
        watched = {**servers, GENERATORS: [generator.pid for generator in self.generators]}

        def used_s() -> dict[str, tuple[float, float]]:
            return {
                name: (sum(map(family_cpu_s, pids)), time.monotonic())
                for name, pids in watched.items()
            }

        first, before = self.tally(), used_s()
        time.sleep(seconds)
        last, after = self.tally(), used_s()
        last.counts -= first.counts
        cores = {
            name: (after[name][0] - cpu_s) / (after[name][1] - at_s)
            for name, (cpu_s, at_s) in before.items()
        }
        rate = last.counts["reports"] / (last.at_s - first.at_s)
        return Spell(last, rate, cores, generator_cores=cores.pop(GENERATORS))


@contextlib.contextmanager
def connected_fleet(target: Target, url: str, drivers: range, **how: object) -> Iterator[Fleet]:
    """Gives the phones of these drivers once all are connected. They are not yet reporting."""
    count = processes_for(len(drivers))
    edges = [drivers.start + len(drivers) * number // count for number in range(count + 1)]
    how = {"url": url, "trip_every": TRIP_EVERY, "tick_us": TICK_US if count > 1 else 0, **how}
    fleet = Fleet([], [])
    with contextlib.ExitStack() as stack:
        for first, end in zip(edges, edges[1:]):
            flags = flags_of(first=first, phones=end - first, **how)
            # In a session of its own, as each server is, since Linux shares out the CPU by session.
            generator = subprocess.Popen(
                [str(target.programs / "load-phones"), *flags],
                env=target.env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                start_new_session=True,
            )
            stack.callback(generator.communicate)
            stack.callback(generator.terminate)
            fleet.generators.append(generator)
            fleet.shares.append(end - first)
        fleet.await_all()
        yield fleet
