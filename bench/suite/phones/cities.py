"""The peak rate of reports on the link, spread over many cities."""

from ..results import Bars
from ..target import BenchError, progress
from .fleet import Fleet, Spell, processes_for
from .rig import Rig

STEPS = 6
DELAY_MAX_MS = 500


def holds(spell: Spell, rate: float) -> bool:
    """Whether the generators kept to their schedule, and the servers kept up with them."""
    delay_ms = spell.tally.delay_ms.get("99", 0)
    return spell.is_clean and spell.rate >= 0.98 * rate and delay_ms <= DELAY_MAX_MS


def highest_rate(rig: Rig, fleet: Fleet) -> float:
    """Climbs to the peak rate in steps, and stops at the first that does not hold."""
    held = 0.0
    for step in range(1, STEPS + 1):
        rate = rig.options.peak_rate * step / STEPS
        fleet.set_rate(rate)
        spell = fleet.spell(rig.options.seconds, {})
        progress(f"{rate:,.0f} a second: {'held' if holds(spell, rate) else 'not held'}")
        if not holds(spell, rate):
            break
        held = rate
    if not held:
        raise BenchError(f"not even {rate:,.0f} reports a second were held; lower --peak-rate")
    return held


def run(rig: Rig) -> None:
    options, result, peak = rig.options, rig.result, rig.options.peak_rate
    phones, copies = options.links, processes_for(options.links)
    with (
        rig.flagfall(phones, copies, options.cities) as flagfall,
        rig.fleet(range(phones), cities=options.cities) as fleet,
    ):
        rate = peak if options.quick else highest_rate(rig, fleet)
        fleet.set_rate(rate)
        spells = rig.spells(fleet, flagfall)
        rig.judge_stored(flagfall, fleet)

    title = f"{peak:,} reports a second in {options.cities} cities"
    result.notes.append(f"Cities: {phones:,} phones, on {copies} of geo-svc.")
    if rate < peak:
        title += ", scaled"
        result.notes.append(
            f"The cores for {peak:,} reports a second are scaled up from {rate:,.0f}, the highest "
            "rate that the generators and the servers held together on this machine."
        )
    result.add(title, (spell.cpu_us() * peak / 1e6 for spell in spells), "cores", at_most=2)
    result.plots.append(Bars("CPU in many cities", rig.add_shares(spells), against_first=False))
    rig.add_pace(spells, rate)
