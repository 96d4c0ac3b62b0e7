"""Bookings at a steady rate, on an idle stack and then beside a sale at full load."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from .calls import Call, send
from .crowd import add_city
from .database import Database
from .market import CONNECTIONS
from .options import Options
from .results import Result
from .rides import PATIENT, booking, cancel_trips
from .target import Load, Target, progress, wait_for

BOOKINGS_A_SECOND = 100
WAITS = "flagfall_pool_wait_seconds"


@dataclass
class Spell:
    load: Load
    pool_wait_ms: float
    trip_backends: frozenset[int]
    market_backends: frozenset[int]


def book_steadily(target: Target, database: Database, seconds: int) -> Spell:
    before = target.metrics("trip")
    bookings = map(booking, range(BOOKINGS_A_SECOND * seconds))
    load = send(target, "dispatch", bookings, rate=BOOKINGS_A_SECOND)
    after = target.metrics("trip")
    waited_s, calls = (after[name] - before[name] for name in (f"{WAITS}_sum", f"{WAITS}_count"))
    return Spell(load, waited_s / calls * 1000, *map(database.backends, ("trip-svc", "market-svc")))


def book_beside_sale(
    target: Target, database: Database, seconds: int, orders: list[Call]
) -> tuple[Spell, Load]:
    def batches() -> float:
        return target.metrics("market")["flagfall_batch_size_count"]

    before = batches()
    pace = {"connections": min(CONNECTIONS, len(orders) // 8 + 1), "seconds": seconds + 0.5}
    with ThreadPoolExecutor() as pool:
        sale = pool.submit(send, target, "market", orders, "", repeat=True, **pace)
        wait_for("the sale", lambda: sale.done() or batches() > before, every_s=0.02)
        return book_steadily(target, database, seconds), sale.result()


def add_figures(result: Result, spells: dict[str, list[Spell]]) -> None:
    latencies = {when: [spell.load.latency_ms for spell in each] for when, each in spells.items()}
    for when, each in spells.items():
        result.add_percentile(f"Bookings, {when}: p50", latencies[when], "50")
        result.add_percentile("  p99", latencies[when], "99")
        result.add("  trip-svc's mean pool wait", (spell.pool_wait_ms for spell in each), "ms")
        result.add("  trip-svc's connections", (len(spell.trip_backends) for spell in each), "")
        result.add("  market-svc's", (len(spell.market_backends) for spell in each), "")
    result.plot_latency("Booking a ride", **latencies)


def compare_rides(target: Target, options: Options, result: Result, orders: list[Call]) -> None:
    """The orders are sent over and over, so their sale must have no limit that they reach."""
    progress("Rides, alone and beside a sale")
    add_city(target, **PATIENT)
    idle, busy, sales = [], [], []
    with contextlib.closing(Database(target)) as database:
        for _ in range(options.turns):
            idle.append(book_steadily(target, database, options.seconds))
            cancel_trips(target)
            spell, sale = book_beside_sale(target, database, options.seconds, orders)
            cancel_trips(target)
            busy.append(spell)
            sales.append(sale)
    add_figures(result, {"idle": idle, "beside a sale": busy})
    result.add("  the sale's orders", (sale.rate for sale in sales), "/s")
    result.judge("Every ride was booked", all(spell.load.all_succeeded for spell in idle + busy))
    result.judge(
        "trip-svc kept the same PostgreSQL connections",
        all(a.trip_backends and a.trip_backends <= b.trip_backends for a, b in zip(idle, busy)),
    )
    result.judge(
        "The sale took no more connections than market-svc keeps when idle",
        all(len(b.market_backends) <= len(a.market_backends) for a, b in zip(idle, busy)),
    )
