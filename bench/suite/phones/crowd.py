"""A whole fleet on the link at once: cores, memory, and the time from a booking to its offer."""

import math
import pathlib
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor

from ..crowd import CENTRE
from ..results import Bars, Percentiles
from ..rides import cancel_trips, check_invariants
from ..target import progress
from .fleet import Fleet, processes_for
from .rig import Rig, comes_true, memory_kib

PERCENTILES = ("50", "75", "90", "95", "99", "100")


def kernel_kib() -> float:
    """The slabs that cannot be reclaimed, where sockets are, and the pages of TCP's buffers. It is
    the whole machine's, so only its growth means anything."""
    slabs = re.findall(r"SUnreclaim:\s+(\d+)", pathlib.Path("/proc/meminfo").read_text())
    pages = re.findall(r"TCP:.* mem (\d+)", pathlib.Path("/proc/net/sockstat").read_text())
    return int(slabs[0]) + 4 * int(pages[0])


def book_steadily(rig: Rig, riders: list[str]) -> dict[str, float]:
    """Gives the time at which each trip was asked for. No booking waits for another's reply."""

    def book(number: int) -> tuple[str, float]:
        spot = random.Random(number)
        pickup = {axis: middle + spot.uniform(-0.15, 0.15) for axis, middle in CENTRE.items()}
        ride = {"pickup": pickup, "dropoff": CENTRE}
        asked_s = time.monotonic()
        return rig.target.call("POST", "/v1/ride-requests", ride, riders[number])["id"], asked_s

    with ThreadPoolExecutor(64) as pool:
        started_s, bookings = time.monotonic(), []
        for number in range(len(riders)):
            time.sleep(max(started_s + number / rig.options.rides - time.monotonic(), 0))
            bookings.append(pool.submit(book, number))
        return dict(booking.result() for booking in bookings)


def offer_delays_ms(rig: Rig, fleet: Fleet, riders: list[str]) -> Percentiles:
    asked_s = book_steadily(rig, riders)
    offered_s: dict[str, float] = {}

    def all_came() -> bool:
        offered_s.update(fleet.tally().offers | offered_s)
        return asked_s.keys() <= offered_s.keys()

    rig.result.judge("Every booking's offer came to a phone", comes_true(all_came))
    cancel_trips(rig.target)
    delays = sorted(1000 * (offered_s[trip] - asked_s[trip]) for trip in asked_s.keys() & offered_s)
    ranks = {name: math.ceil(len(delays) * float(name) / 100) for name in PERCENTILES}
    return {name: delays[rank - 1] for name, rank in ranks.items() if rank}


def add_offers(rig: Rig, turns: list[Percentiles]) -> None:
    for name, most_ms in (("50", 100), ("99", 500)):
        if delays := [turn[name] for turn in turns if turn]:
            rig.result.add(f"  from a booking to its offer, p{name}", delays, "ms", at_most=most_ms)
    rig.result.plot_latency("From a booking to the offer on the phone", offers=turns)


def run(rig: Rig) -> None:
    options, result, phones = rig.options, rig.result, rig.options.drivers
    copies, rate = processes_for(phones), phones / rig.period_s
    riders = [rig.target.mint("rider", f"~rider{n}") for n in range(options.rides * rig.spell_s)]
    with rig.flagfall(phones, copies) as flagfall:
        progress(f"Connecting {phones:,} phones")
        kernel_before_kib, started_s = kernel_kib(), time.monotonic()
        with rig.fleet(range(phones)) as fleet:
            progress(f"They took {time.monotonic() - started_s:.0f} s, and now report")
            rig.start_gently(fleet, rate)
            spells = rig.spells(fleet, flagfall)
            geo_kib, redis_kib = (memory_kib(flagfall.servers[n]) for n in ("geo-svc", "Redis"))
            socket_kib = (kernel_kib() - kernel_before_kib) / 2
            links = flagfall.total("flagfall_links")
            progress("Booking rides")
            offers = [offer_delays_ms(rig, fleet, riders) for _ in range(options.turns)]
            rig.judge_stored(flagfall, fleet)
        check_invariants(rig.target, result)

    result.judge("geo-svc held a link for every phone", links == phones)
    result.notes.append(f"Crowd: {copies} of geo-svc, and {options.rides} bookings a second.")
    cores = (sum(spell.cores.values()) for spell in spells)
    result.add(f"{phones:,} phones on the link: CPU", cores, "cores", at_most=1)
    result.plots.append(Bars("The crowd's CPU", rig.add_shares(spells), against_first=False))
    result.add("  geo-svc's memory, a phone", [geo_kib / phones], "KiB", at_most=26)
    result.add("  Redis's", [redis_kib / phones], "KiB")
    result.add("  the kernel's, for one end of its connection", [socket_kib / phones], "KiB")
    add_offers(rig, offers)
    rig.add_pace(spells, rate)
