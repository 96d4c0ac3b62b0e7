"""What must stay level in a long run: how each is read, and what counts as level."""

import statistics
from typing import NamedTuple

import redis

from .database import Database
from .ingest import redis_figure
from .processes import family_descriptors, family_memory_mb
from .target import Target
from .traffic import PROCESSES


class Kind(NamedTuple):
    """A gauge may grow by a tenth, plus its kind's slack."""

    title: str
    unit: str
    slack: float
    log: bool = False


MEMORY = Kind("Memory", "MB", 3, log=True)
DESCRIPTORS = Kind("Descriptors", "descriptors", 30, log=True)
KEYS = Kind("Redis keys", "keys", 50)
BACKLOGS = Kind("Backlogs", "items", 50)

Sample = dict[tuple[Kind, str], float]
# Each lasts an hour, so these grow towards one for every driver.
ENDED = (KEYS, "ends of trips")
DELIVERIES = "SELECT count(*) FROM trips.deliveries"


def sample(target: Target, database: Database) -> Sample:
    pids = {name: target.pid(name) for name in (*PROCESSES, "nginx")}
    store = redis.Redis.from_url(target.env["FLAGFALL_REDIS_URL"])
    ended = len(set(store.scan_iter("geo:ended:*", count=1000)))
    return {
        **{(MEMORY, name): family_memory_mb(pid) for name, pid in pids.items()},
        (MEMORY, "Redis's data"): redis_figure(target, "used_memory") / 1e6,
        **{(DESCRIPTORS, name): family_descriptors(pid) for name, pid in pids.items()},
        (KEYS, "all others"): store.dbsize() - ended,
        ENDED: ended,
        (BACKLOGS, "outbox"): database.value("SELECT count(*) FROM trips.outbox"),
        (BACKLOGS, "deliveries"): database.value(DELIVERIES),
        (BACKLOGS, "trail fixes held"): target.metrics("geo")["flagfall_trail_fixes_held"],
    }


def early_and_late(values: list[float]) -> tuple[float, float]:
    """The medians of the second quarter and the last. The first is the warm-up."""
    quarter = len(values) // 4
    return statistics.median(values[quarter:][:quarter]), statistics.median(values[-quarter:])


def is_level(kind: Kind, values: list[float]) -> bool:
    early, late = early_and_late(values)
    return late <= 1.1 * early + kind.slack
