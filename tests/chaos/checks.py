"""The invariants, over the whole run. Each check's first line states one, and it yields whatever
breaks it. `flagfall check` sees only the present, and not what the clients were told."""

import bisect
import collections
import itertools
import re
from typing import Iterator

from .evidence import Event, Evidence
from .market import STOCK
from .regions import SEATS, SILENCE_S

HOLDING = ("accepted", "arrived", "in_progress")
TRIP_WRITES = ("request", "accept", "take", "assign", "unassign", "arrive", "start", "complete",
               "cancel")


def acknowledged_writes_remain(evidence: Evidence) -> Iterator[str]:
    """Every acknowledged write is there, as its client was told it"""
    told = collections.Counter(w.effect for w in evidence.history.writes if w.outcome == "ok")
    yield from (f"{effect} is missing" for effect in told - evidence.effects)
    for write in evidence.history.acknowledged(*TRIP_WRITES):
        reply = write.reply
        event = evidence.trips[reply["id"]].get(reply["version"])
        if not event or event.status != reply["status"] or (
            event.status in HOLDING and event.driver_id != reply["driver_id"]
        ):
            yield f"{write.key} was told {reply}, and the history has {event}"
    for write in evidence.history.acknowledged("order"):
        if write.reply["id"] not in evidence.orders:
            yield f"{write.key} was told of order {write.reply['id']}"


def nothing_else_is_applied(evidence: Evidence) -> Iterator[str]:
    """No refused write was applied, and no retried one twice"""
    writes = evidence.history.writes
    possible = collections.Counter(w.effect for w in writes if w.outcome != "failed")
    for effect in evidence.effects - possible:
        yield f"{effect} is there {evidence.effects[effect]} times, for {possible[effect]} writes"


def retries_get_the_first_answer(evidence: Evidence) -> Iterator[str]:
    """No retry was refused once its write had been applied"""
    for write in evidence.history.writes:
        stored_at = evidence.keys_stored_at.get(write.key)
        for attempt in write.attempts:
            # The stored time is the transaction's start, a moment before it locks the key.
            is_later = stored_at and attempt.sent_at > stored_at + 0.25
            if is_later and attempt.is_answer and attempt.outcome == "failed":
                yield f"{write.key}, {write.effect}, got {attempt.code}"


def one_driver_wins(evidence: Evidence) -> Iterator[str]:
    """Two drivers never both heard that they had won a trip"""
    writes = evidence.history.acknowledged("accept", "take", "assign")
    wins = sorted((w.reply["id"], w.reply["version"], w.reply["driver_id"]) for w in writes)
    for (trip, version, driver), (same, later, other) in itertools.pairwise(wins):
        between = (e for e in evidence.trips[trip].values() if version < e.version < later)
        if trip == same and not any(event.status == "searching" for event in between):
            yield f"{driver} and {other} both won trip {trip}"


def drivers_are_not_double_booked(evidence: Evidence) -> Iterator[str]:
    """A driver always had one ride, or shared trips within the seats"""
    loads: dict[object, dict[str, Event]] = collections.defaultdict(dict)
    for event in evidence.events:
        load = loads[event.driver_id]
        load.pop(event.trip_id, None)
        if event.status not in HOLDING:
            continue
        load[event.trip_id] = event
        aboard = sum(each.seats for each in load.values() if each.status == "in_progress")
        if aboard > SEATS or len(load) > 1 and any(e.product == "ride" for e in load.values()):
            yield f"{event.driver_id} was double-booked, with trips {', '.join(load)}"


def riders_have_one_ride(evidence: Evidence) -> Iterator[str]:
    """A rider was never given a ride while another was under way"""
    rides = collections.defaultdict(list)
    for write in evidence.history.acknowledged("request"):
        if events := evidence.trips[write.reply["id"]]:
            told_at = next(each.ended_at for each in write.attempts if each.outcome == "ok")
            last = events[max(v for v, event in events.items() if event.action != "settle")]
            rides[last.rider_id].append((last.at, told_at, last.trip_id))
    for rider, spans in rides.items():
        for (ended_at, _, trip), (_, told_at, other) in itertools.pairwise(sorted(spans)):
            if told_at < ended_at:
                yield f"{rider} had trips {trip} and {other}"


def only_the_silent_lose_trips(evidence: Evidence) -> Iterator[str]:
    """No driver who kept reporting lost a trip for silence"""
    for event in evidence.events:
        if (event.action, event.actor) != ("unassign", "timer"):
            continue
        reports = evidence.history.reported_at[str(event.driver_id)]
        start = event.at - 3 * SILENCE_S
        recent = reports[bisect.bisect(reports, start):bisect.bisect(reports, event.at)]
        gaps = (late - early for early, late in itertools.pairwise([start, *recent, event.at]))
        if max(gaps) < SILENCE_S - 2:
            yield f"{event.driver_id} lost trip {event.trip_id}"


def sales_are_not_oversold(evidence: Evidence) -> Iterator[str]:
    """Buyers who were told that they had paid have their orders, and no more than the stock"""
    orders = {write.reply["id"]: write.reply for write in evidence.history.acknowledged("order")}
    sold: collections.Counter[str] = collections.Counter()
    for write in evidence.history.acknowledged("confirm"):
        order = orders[write.reply["order_id"]]
        sold[order["sale_id"]] += order["quantity"]
        if (evidence.orders.get(order["id"]), write.reply["amount"]) != ("paid", order["amount"]):
            yield f"{write.reply['amount']} was paid for {order}"
    yield from (f"sale {sale} sold {count}" for sale, count in sold.items() if count > STOCK)


def auctions_have_one_winner(evidence: Evidence) -> Iterator[str]:
    """Only its winner was told that they had won an auction, and no acknowledged bid was higher"""
    for lot, seen in evidence.history.winners_seen.items():
        won = evidence.winners.get(lot, ("?", 0))[0]
        if any(shown != (won if won in (viewer, None) else "someone") for viewer, shown in seen):
            yield f"auction {lot} was seen to go to {seen}"
    for write in evidence.history.acknowledged("bid"):
        winner, price = evidence.winners.get(write.reply["auction_id"], (None, 0))
        if write.reply["amount"] >= price and write.reply["bidder_id"] != winner:
            yield f"{write.effect} lost to {winner} at {price}"


def replies_make_sense(evidence: Evidence) -> Iterator[str]:
    """Every repeat got its first reply, and no call an error that a fault cannot explain"""
    yield from evidence.history.wrong_replies


def logs_are_clean(evidence: Evidence) -> Iterator[str]:
    """No daemon logged a bug, and PostgreSQL no deadlock"""
    for name, log in evidence.logs.items():
        sign = "deadlock" if name.startswith("postgres") else "^(?!time=).|code=internal_error"
        yield from (f"{name}: {line}" for line in log.splitlines() if re.search(sign, line))


CHECKS = (
    acknowledged_writes_remain,
    nothing_else_is_applied,
    retries_get_the_first_answer,
    one_driver_wins,
    drivers_are_not_double_booked,
    riders_have_one_ride,
    only_the_silent_lose_trips,
    sales_are_not_oversold,
    auctions_have_one_winner,
    replies_make_sense,
    logs_are_clean,
)
