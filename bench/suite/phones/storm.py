"""Phones reconnect after a copy of geo-svc is restarted, after one is killed, and after all are."""

import operator
from dataclasses import dataclass
from typing import Callable

from ..copies import Copy
from ..results import Percentiles
from ..target import progress, wait_for
from .fleet import Fleet, processes_for
from .rig import Flagfall, Rig

# Of the phones, one in so many is a witness. They have a generator of their own, since one that is
# busy with handshakes would add its own delay to the server's.
WITNESS_EVERY = 50


@dataclass
class Storm:
    cut_off: int
    back_s: float
    resumed_percent: float
    failed_attempts: int
    refusals: int
    delay_ms: Percentiles


def restart(victims: list[Copy]) -> None:
    for copy in victims:
        copy.stop()
    for copy in victims:
        copy.start()


def crash(victims: list[Copy]) -> None:
    """They are started again at once, as systemd would."""
    for copy in victims:
        copy.kill()
    restart(victims)


def weather(
    fleet: Fleet, witnesses: Fleet, victims: list[Copy], mishap: Callable[[list[Copy]], None]
) -> Storm:
    """The time runs from the signal until the last of the main fleet is back."""
    witnesses.tally()
    before = fleet.tally()
    mishap(victims)
    fleet.await_all()
    after, delay_ms = fleet.tally(), witnesses.tally().delay_ms
    witnesses.await_all()
    counts = after.counts - before.counts
    resumed, full = counts["resumed_handshakes"], counts["full_handshakes"]
    return Storm(
        counts["closed"] + counts["broken"],
        after.at_s - before.at_s,
        100 * resumed / max(resumed + full, 1),
        counts["failed_attempts"],
        counts["refusals"],
        delay_ms,
    )


def catch_up(*fleets: Fleet) -> None:
    """Waits until each phone has reported again, which sends any backlog that it has. One generator
    may run behind another, so each is counted apart."""

    def reports() -> list[int]:
        return [each["counts"]["reports"] for fleet in fleets for each in fleet.ask("tally")]

    shares = [share for fleet in fleets for share in fleet.shares]
    goals = list(map(operator.add, reports(), shares))
    wait_for("a round of reports", lambda: all(map(operator.ge, reports(), goals)))


def set_reporting(rig: Rig, is_on: bool, *fleets: Fleet) -> None:
    for fleet in fleets:
        fleet.set_rate(is_on * fleet.phones / rig.period_s)


def fullest(flagfall: Flagfall) -> list[Copy]:
    return [max(flagfall.copies, key=lambda copy: copy.metrics()["flagfall_links"])]


def add_figures(rig: Rig, title: str, storms: list[Storm]) -> None:
    result = rig.result
    result.add(f"{title}: until all are back", (storm.back_s for storm in storms), "s")
    result.add("  phones cut off", (storm.cut_off for storm in storms), "")
    result.add("  attempts that failed", (storm.failed_attempts for storm in storms), "")
    result.add("  reports and links refused", (storm.refusals for storm in storms), "")
    result.add("  handshakes resumed", (storm.resumed_percent for storm in storms), "%")
    for name in ("50", "99"):
        delays = (storm.delay_ms for storm in storms)
        result.add_percentile(f"  connected phones answered after, p{name}", delays, name)


def run(rig: Rig) -> None:
    phones, result, turns = rig.options.links, rig.result, range(rig.options.turns)
    others = phones - phones // WITNESS_EVERY - 1
    copies = processes_for(phones) + 1  # so that the rest have room for one copy's phones
    with (
        rig.flagfall(phones, copies) as flagfall,
        rig.fleet(range(others)) as fleet,
        rig.fleet(range(others, phones), sync_every=1) as witnesses,
    ):

        def storm(victims: list[Copy], mishap: Callable[[list[Copy]], None]) -> Storm:
            passed = weather(fleet, witnesses, victims, mishap)
            progress(f"{passed.cut_off:,} phones were back after {passed.back_s:.1f} s")
            catch_up(fleet, witnesses)
            return passed

        set_reporting(rig, True, fleet, witnesses)
        catch_up(fleet, witnesses)
        calm_ms = witnesses.spell(rig.period_s, {}).tally.delay_ms
        storms = {"One copy restarted": [storm(fullest(flagfall), restart) for _ in turns]}
        set_reporting(rig, False, fleet, witnesses)
        rig.judge_places(fleet)
        rig.judge_trails("A graceful restart lost no fix of any trail", flagfall, fleet, witnesses)
        result.judge("It broke no link without a close frame", not fleet.tally().counts["broken"])

        set_reporting(rig, True, fleet, witnesses)
        storms["One copy killed"] = [storm(fullest(flagfall), crash) for _ in turns]
        storms["All copies killed"] = [storm(flagfall.copies, crash) for _ in turns]
        set_reporting(rig, False, fleet, witnesses)
        rig.judge_places(fleet)

    result.notes.append(f"Storm: {phones:,} phones, on {copies} copies of geo-svc.")
    result.add_percentile("Before any storm: phones answered after, p50", [calm_ms], "50")
    result.add_percentile("  p99", [calm_ms], "99")
    for title, each in storms.items():
        add_figures(rig, title, each)
    delays = {title: [storm.delay_ms for storm in each] for title, each in storms.items()}
    result.plot_latency("A connected phone's sync", Calm=[calm_ms], **delays)
