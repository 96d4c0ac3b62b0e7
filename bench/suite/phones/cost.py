"""The CPU that a report costs, on each of five servers in turn. Each turn starts them afresh."""

import contextlib
import functools
import time
from typing import Callable, NamedTuple, Optional

from ..crowd import distance_m
from ..results import Bars, Figure
from ..target import ROOT, port_of, progress
from ..tls import tls_nginx
from .fleet import Fleet, Spell
from .rig import Rig, comes_true, memory_kib


class Turn(NamedTuple):
    spell: Spell
    phone_kib: float


def measure(
    rig: Rig, fleet: Fleet, servers: dict[str, list[int]], holders: list[int], empty_kib: float
) -> Turn:
    """`holders` are the processes whose memory grows with connections."""
    fleet.set_rate(rig.options.phone_rate)
    time.sleep(rig.options.seconds)
    spell = fleet.spell(rig.spell_s, servers)
    return Turn(spell, (memory_kib(holders) - empty_kib) / fleet.phones)


def flagfall_turn(rig: Rig, post: bool, behind_nginx: bool = False) -> Turn:
    with contextlib.ExitStack() as stack:
        flagfall = stack.enter_context(rig.flagfall(rig.options.phones, copies=1))
        url, holders, empty_kib = rig.url, flagfall.servers["geo-svc"], flagfall.empty_kib
        if behind_nginx:
            url, nginx = stack.enter_context(tls_nginx(rig.target))
            flagfall.servers["nginx"] = [nginx]
            holders, empty_kib = [*holders, nginx], empty_kib + memory_kib([nginx])
        fleet = stack.enter_context(rig.fleet(range(rig.options.phones), url, post=post))
        turn = measure(rig, fleet, flagfall.servers, holders, empty_kib)
        rig.judge_stored(flagfall, fleet)
    return turn


def baseline_has(rig: Rig, places: dict[str, dict[str, float]]) -> bool:
    stored = rig.store.geopos("baseline", *places)
    return all(
        at and distance_m(place, {"lon": at[0], "lat": at[1]}) < 1
        for place, at in zip(places.values(), stored)
    )


def baseline_turn(rig: Rig, url: str, post: bool, **pids: int) -> Turn:
    rig.store.flushall()
    servers = {name: [pid] for name, pid in {**pids, "Redis": rig.target.pid("redis")}.items()}
    holders = list(pids.values())
    empty_kib = memory_kib(holders)
    with rig.fleet(range(rig.options.phones), url, post=post) as fleet:
        turn = measure(rig, fleet, servers, holders, empty_kib)
        fleet.set_rate(0)
        stored = comes_true(lambda: baseline_has(rig, fleet.places()))
        rig.result.judge("The baselines stored the sampled drivers' last places", stored)
    return turn


def usual_turn(rig: Rig) -> Turn:
    """It listens where geo-svc would, so nginx has the very settings that Flagfall gets."""
    target, port = rig.target, port_of(rig.target.url("geo"))
    command = [str(target.programs / "baseline-plain"), f"--port={port}"]
    with target.serving(command, port, {}) as server, tls_nginx(target) as (url, nginx):
        return baseline_turn(rig, url, post=True, nginx=nginx, evhttp=server)


def node_turn(rig: Rig) -> Turn:
    port = port_of(rig.url)
    pair = (rig.geo_env[f"FLAGFALL_DRIVER_{name}"] for name in ("CERTIFICATE", "KEY"))
    command = ["node", str(ROOT / "bench/baselines/link.js"), str(port), *pair]
    env = {"NODE_PATH": "/usr/share/nodejs"}
    with rig.target.serving(command, port, env) as server:
        return baseline_turn(rig, rig.url, post=False, node=server)


SERVERS: dict[str, tuple[str, Callable[[Rig], Turn]]] = {
    "usual": ("The usual build", usual_turn),
    "nginx": ("Behind nginx", functools.partial(flagfall_turn, post=True, behind_nginx=True)),
    "post": ("POST on the driver port", functools.partial(flagfall_turn, post=True)),
    "link": ("The link", functools.partial(flagfall_turn, post=False)),
    "node": ("Node.js with ws", node_turn),
}
# Flagfall's server, the baseline, and how many times less CPU it should take.
COMPARISONS: tuple[tuple[str, str, Optional[float]], ...] = (
    ("link", "usual", 9),
    ("post", "usual", 4),
    ("nginx", "usual", None),
    ("link", "node", 3),
)


def add_figures(rig: Rig, title: str, turns: list[Turn]) -> Figure:
    spells = [turn.spell for turn in turns]
    total = rig.result.add(f"{title}: CPU a report", (spell.cpu_us() for spell in spells), "us")
    rig.add_shares(spells)
    rig.result.add("  memory a connection", (turn.phone_kib for turn in turns), "KiB")
    rig.add_pace(spells, rig.options.phone_rate)
    return total


def run(rig: Rig) -> None:
    options, result = rig.options, rig.result
    turns: dict[str, list[Turn]] = {name: [] for name in options.servers}
    for number in range(1, options.turns + 1):
        for name in options.servers:
            turns[name].append(SERVERS[name][1](rig))
            progress(f"Turn {number}, {name}: {turns[name][-1].spell.cpu_us():.1f} us a report")

    result.notes.append(f"Cost: {options.phones:,} phones at {options.phone_rate:,} a second.")
    totals = {name: add_figures(rig, SERVERS[name][0], each) for name, each in turns.items()}
    for ours, theirs, times in COMPARISONS:
        if {ours, theirs} <= set(totals):
            title = f"{SERVERS[ours][0]}, against {SERVERS[theirs][0].replace('The', 'the')}"
            result.compare(title, totals[theirs], totals[ours], inverse=True, at_least=times)
    bars = [Figure(SERVERS[name][0], total.turns, "us") for name, total in totals.items()]
    result.plots.append(Bars("CPU a report", bars, against_first=False))
