"""What the parts share: a fresh Flagfall with a driver port, and the proof that it stored fixes."""

import collections
import contextlib
import time
from dataclasses import dataclass
from typing import Callable, Iterator

import redis

from ..busy_city import WARM_UP_S, set_trips
from ..copies import Copy, geo_copies, retire_geo
from ..crowd import Crowd, is_found_at, put_city
from ..daemons import DAEMONS
from ..database import Database
from ..options import Options
from ..processes import family_memory_mb
from ..results import Figure, Result
from ..target import Target, wait_for
from .fleet import Fleet, Spell, connected_fleet

PERIOD_S = 4  # between a real phone's reports
FIRST_REPORTS_A_SECOND = 10000
VERDICT_WITHIN_S = 20
TRAIL_FIX_BYTES = 18  # TRAIL_FIX_SIZE in common/api/domain/fix.h
HANDLED = 'flagfall_requests_total{method="POST",route="/v1/locations",outcome="ok"}'
DISTINCT_TRAIL_FIXES = f"""
    SELECT count(*) FROM (
        SELECT DISTINCT driver_id, substring(fixes FROM start FOR {TRAIL_FIX_BYTES})
        FROM geo.trails, generate_series(1, length(fixes), {TRAIL_FIX_BYTES}) AS start) AS fixes"""


def comes_true(probe: Callable[[], object]) -> bool:
    deadline = time.monotonic() + VERDICT_WITHIN_S
    while not probe():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.2)
    return True


def memory_kib(pids: list[int]) -> float:
    return sum(map(family_memory_mb, pids)) * 1e6 / 1024


@dataclass
class Flagfall:
    copies: list[Copy]
    servers: dict[str, list[int]]  # every process that is charged for the reports, by kind
    empty_kib: float  # the copies' memory before any driver came
    handled_before: float = 0

    def total(self, metric: str) -> float:
        return sum(copy.metrics().get(metric, 0) for copy in self.copies)


class Rig:
    def __init__(self, target: Target, options: Options, result: Result) -> None:
        self.target, self.options, self.result = target, options, result
        self.url = target.env["FLAGFALL_DRIVER_URL"]
        self.store = redis.Redis.from_url(target.env["FLAGFALL_REDIS_URL"], socket_timeout=120)
        self.spell_s = options.seconds if options.quick else 2 * options.seconds
        self.warm_up_s = 1 if options.quick else WARM_UP_S
        self.period_s = 0.5 if options.quick else PERIOD_S
        self.add_cities(1)
        self.geo_env = retire_geo(target)

    def add_cities(self, count: int) -> None:
        """An offer stays open, so that a trip that nobody takes troubles only one driver."""
        for number in range(count):
            put_city(self.target, number, dispatch={"offer_s": 600, "radius_m": 15000})

    def sql(self, statement: str) -> int:
        with contextlib.closing(Database(self.target)) as database:
            return int(database.value(statement) or 0)

    @contextlib.contextmanager
    def flagfall(self, drivers: int, copies: int, cities: int = 1) -> Iterator[Flagfall]:
        """Starts from empty stores. Every driver has reported once, and a third are on trips."""
        target = self.target
        self.store.flushall()
        self.sql("TRUNCATE geo.trails")
        with geo_copies(target, copies, self.geo_env) as running:
            servers = {
                "geo-svc": [copy.pid for copy in running],
                "Redis": [target.pid("redis")],
                "PostgreSQL": [target.pid("postgres")],
                "the other daemons": [target.pid(name) for name in DAEMONS if name != "geo-svc"],
            }
            flagfall = Flagfall(running, servers, memory_kib(servers["geo-svc"]))
            self.add_cities(cities)
            crowd = Crowd(target, ",".join(copy.url for copy in running), drivers, cities=cities)
            crowd.report_all()
            set_trips(crowd, True, ahead_s=24 * 3600)
            flagfall.handled_before = flagfall.total(HANDLED)
            yield flagfall

    def fleet(
        self, drivers: range, url: str = "", **how: object
    ) -> contextlib.AbstractContextManager[Fleet]:
        how = {"sync_every": self.options.sync_every, **how}
        return connected_fleet(self.target, url or self.url, drivers, **how)

    def start_gently(self, fleet: Fleet, rate: float) -> None:
        """A large fleet takes so long to connect that its drivers have expired, and a new driver's
        first report is the dearest. So the first round of reports is spread over more time."""
        gentle_rate = min(rate, FIRST_REPORTS_A_SECOND)
        if gentle_rate < rate:
            fleet.set_rate(gentle_rate)
            time.sleep(fleet.phones / gentle_rate)
        fleet.set_rate(rate)

    def spells(self, fleet: Fleet, flagfall: Flagfall) -> list[Spell]:
        """One for each turn, after a warm-up."""
        time.sleep(self.warm_up_s)
        return [fleet.spell(self.spell_s, flagfall.servers) for _ in range(self.options.turns)]

    def judge_handled(self, flagfall: Flagfall, fleet: Fleet) -> None:
        counts = fleet.tally().counts
        sent = counts["reports"] + counts["syncs"] - counts["refusals"]
        self.result.judge(
            "geo-svc counted every message that the phones sent",
            comes_true(lambda: flagfall.total(HANDLED) - flagfall.handled_before >= sent),
        )

    def judge_places(self, fleet: Fleet) -> None:
        places = fleet.places()

        def astray() -> list[str]:
            return [each for each in places if not is_found_at(self.target, each, places[each])]

        are_found = bool(places) and comes_true(lambda: not astray())
        self.result.judge("Sampled drivers are where their phones last said", are_found)
        if not are_found:
            counts = dict(fleet.tally().counts)
            self.result.notes.append(f"Not found: {astray()[:10]}. The phones had {counts}.")

    def judge_trails(self, claim: str, flagfall: Flagfall, *fleets: Fleet) -> None:
        """Whether every fix that was taken on a trip is in PostgreSQL."""
        counts = sum((fleet.tally().counts for fleet in fleets), collections.Counter[str]())
        wait_for("the trails", lambda: flagfall.total("flagfall_trail_fixes_held") == 0)
        are_whole = comes_true(lambda: self.sql(DISTINCT_TRAIL_FIXES) >= counts["trip_fixes"])
        self.result.judge(claim, are_whole)
        if not are_whole:
            stored = self.sql(DISTINCT_TRAIL_FIXES)
            self.result.notes.append(f"Trails have {stored} fixes. The phones had {dict(counts)}.")

    def judge_stored(self, flagfall: Flagfall, fleet: Fleet) -> None:
        """Stops the reports, and looks for them in the metrics, in Redis and in PostgreSQL."""
        fleet.set_rate(0)
        self.judge_handled(flagfall, fleet)
        self.judge_places(fleet)
        self.judge_trails("Every fix of a driver on a trip is in a trail", flagfall, fleet)

    def add_pace(self, spells: list[Spell], rate: float) -> None:
        """Figures that show whether the load was the one that was meant."""
        result = self.result
        result.add("  reports", (spell.rate for spell in spells), "/s", at_least=round(0.99 * rate))
        for name in ("50", "99"):
            late = (spell.tally.lateness_ms for spell in spells)
            result.add_percentile(f"  sent late by, p{name}", late, name)
            delays = (spell.tally.delay_ms for spell in spells)
            result.add_percentile(f"  answered after, p{name}", delays, name)
        result.add("  the generators' CPU", (spell.generator_cores for spell in spells), "cores")
        clean = all(spell.is_clean for spell in spells)
        result.judge("While it was measured, no report was refused and no phone cut off", clean)

    def add_shares(self, spells: list[Spell]) -> list[Figure]:
        return [
            self.result.add(f"  {name}, a report", (spell.cpu_us(name) for spell in spells), "us")
            for name in spells[0].cores
        ]
