"""A city's apps, all at once, as load/city plays them."""

import contextlib
import json
import subprocess
from dataclasses import dataclass, field
from typing import Iterator

from .crowd import Crowd, put_city
from .daemons import DAEMONS
from .options import Options
from .results import Percentiles, Result
from .target import BenchError, Target, flags_of

PROCESSES = (*DAEMONS, "redis", "postgres")


@dataclass
class Timing:
    """The statuses are of the whole run; the rest is of successes in the measured part."""

    count: int
    latency_ms: Percentiles
    statuses: dict[str, int] = field(default_factory=dict)


@dataclass
class Outcome:
    calls: dict[str, Timing]
    offers: dict[str, Timing]
    reports: int
    rides: int
    completed: int
    cut_off: int

    def judge(self, result: Result, label: str = "") -> None:
        failures = [
            f"{label}{count:,} of '{name}' got the status {status}."
            for name, timing in self.calls.items()
            for status, count in timing.statuses.items()
            if not status.startswith("2")
        ]
        result.notes += failures
        result.judge(f"{label}Every call succeeded", not failures)
        result.judge(f"{label}Every rider saw their ride completed", self.completed == self.rides)
        result.judge(f"{label}No driver's stream was cut off", not self.cut_off)


@dataclass
class Traffic:
    crowd: Crowd
    generator: "subprocess.Popen[str]"

    def next_line(self) -> str:
        """Waits for the measured part to begin, then for its end, and then for the outcome."""
        assert self.generator.stdout
        if line := self.generator.stdout.readline():
            return line
        raise BenchError(self.generator.communicate()[1].strip())

    def outcome(self) -> Outcome:
        found = json.loads(self.next_line())
        for part in ("calls", "offers"):
            found[part] = {name: Timing(**timing) for name, timing in found[part].items()}
        self.crowd.reports += found["reports"]
        return Outcome(**found)


def found_city(target: Target, options: Options, **rules: object) -> Crowd:
    """A small fleet is too thin for the usual first radius."""
    put_city(target, 0, dispatch={"radius_m": 15000} if options.fleet < 2000 else {}, **rules)
    return Crowd(target, target.url("geo"), options.fleet, downtown=True)


@contextlib.contextmanager
def traffic(crowd: Crowd, options: Options, url: str, **pace: object) -> Iterator[Traffic]:
    """Without an address, it goes straight to the daemons."""
    target = crowd.target
    crowd.report_all()
    urls = {f"{name}_url": url or target.url(name) for name in ("geo", "dispatch", "trip")}
    flags = flags_of(
        first=crowd.reports,
        streams=min(options.streams, crowd.drivers),
        searches=options.searches,
        connections=min(1024, crowd.drivers // 16 + 1),
        **{**crowd.shape, **urls, **pace},
    )
    with subprocess.Popen(
        [str(target.programs / "load-city"), *flags],
        env=target.env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as generator:
        try:
            yield Traffic(crowd, generator)
        finally:
            generator.terminate()
