"""Prints a run's figures and verdicts."""

import collections
import statistics
from typing import Iterable

from .evidence import Evidence

EXAMPLES_MAX = 5


def print_counts(title: str, things: Iterable[str]) -> None:
    counts = collections.Counter(things)
    parts = ", ".join(f"{count:,} {name}" for name, count in counts.most_common())
    print(f"{title}: {counts.total():,}" + (f" ({parts})" if parts else ""))


def print_work(evidence: Evidence) -> None:
    history = evidence.history
    ends = [events[max(events)] for events in evidence.trips.values() if events]
    print_counts("Trips", (end.status for end in ends))
    completed = (end for end in ends if end.status == "completed")
    print_counts("Completed", (end.rider_id.partition("-")[0] for end in completed))
    print_counts("Timers", (event.action for event in evidence.events if event.actor == "timer"))
    print_counts("Orders", evidence.orders.values())
    print_counts("Effects", (effect.partition(" ")[0] for effect in evidence.effects.elements()))
    print_counts("Calls", history.attempts.elements())
    print_counts("Offers", history.offers.elements())
    print(f"Links opened by phones: {history.links:,}")
    print(f"Hang-ups: {history.hang_ups:,}")
    print_counts("Writes", (write.outcome for write in history.writes))
    doubted = (write for write in history.writes if write.was_in_doubt)
    print_counts("Writes once in doubt", (write.outcome for write in doubted))


def print_recoveries(recoveries: dict[str, list[float]]) -> None:
    print(f"\n{'Recovery, in seconds':26}{'times':>6}{'median':>8}{'worst':>8}")
    for name, seconds in sorted(recoveries.items()):
        print(f"{name:26}{len(seconds):6}{statistics.median(seconds):8.1f}{max(seconds):8.1f}")
    print()


def print_verdicts(verdicts: dict[str, list[str]]) -> None:
    for title, breaches in verdicts.items():
        print(f"{'BROKEN' if breaches else 'ok':7}{title}")
        for breach in breaches[:EXAMPLES_MAX]:
            print(f"       {breach}")
        if len(breaches) > EXAMPLES_MAX:
            print(f"       and {len(breaches) - EXAMPLES_MAX} more")
