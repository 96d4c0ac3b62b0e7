"""Greater Porto, side by side with OSRM."""

from typing import Optional

from ..options import Options
from ..processes import family_cpu_s, resident_mb
from ..results import Result
from ..target import Target, progress
from . import osrm
from .maps import OSM, Pair, Usage, draw_city, import_map, points_of, reference_routes
from .serving import Server, cpu_ms, made_up_trips, map_svc, questions, teach

PORTO = OSM / "porto.osm.pbf"
TIMES_LESS = {
    "A route": 2,
    "50 cars to a pickup": 5,
    "The nearest 50 cars to a pickup": 5,
    "100 by 100": 3,
}


def import_with_servers(target: Target) -> Usage:
    """The CPU includes that of storing the map, and of both daemons' loading it."""
    servers = [target.pid(name) for name in ("postgres", "map-svc", "dispatch-svc")]
    before_s = sum(map(family_cpu_s, servers))
    usage = import_map(target, PORTO)
    return usage._replace(cpu_s=usage.cpu_s + sum(map(family_cpu_s, servers)) - before_s)


def compare_import(
    target: Target, peer: Optional[Server], options: Options, result: Result
) -> None:
    ours, theirs = [], []
    for turn in range(1, options.turns + 1):
        progress(f"Importing Porto, turn {turn}")
        ours.append(import_with_servers(target))
        if peer and options.osrm_profile:
            theirs.append(osrm.import_map(peer.pid, options.osrm_profile, PORTO))
    cpu = result.add("Import, CPU until it is served", (each.cpu_s for each in ours), "s")
    result.add("  time", (each.wall_s for each in ours), "s")
    result.add("  peak memory", (each.peak_mb for each in ours), "MB")
    if theirs:
        their_cpu = result.add("OSRM's import, CPU", (each.cpu_s for each in theirs), "s")
        result.add("  peak memory", (each.peak_mb for each in theirs), "MB")
        result.compare("Import, less than OSRM", their_cpu, cpu, inverse=True, at_least=10)


def compare_questions(
    target: Target, servers: list[Server], pairs: list[Pair], options: Options, result: Result
) -> None:
    asked = [questions(server, pairs) for server in servers]
    for name, times_less in TIMES_LESS.items():
        progress(name)
        turns = [
            [
                cpu_ms(target, server, calls[name], options, result)
                for server, calls in zip(servers, asked)
            ]
            for _ in range(options.turns)
        ]
        ours, *theirs = zip(*turns)
        cpu = result.add(f"{name}, CPU", ours, "ms")
        if theirs:
            their_cpu = result.add(f"{name}, OSRM's CPU", theirs[0], "ms")
            result.compare(
                f"{name}, less than OSRM", their_cpu, cpu, inverse=True, at_least=times_less
            )


def add_memory(target: Target, when: str, result: Result) -> None:
    for daemon in ("map-svc", "dispatch-svc"):
        result.add(f"{daemon}'s memory, {when}", [resident_mb(target.pid(daemon))], "MB")


def compare_memory(target: Target, peer: Optional[Server], result: Result) -> None:
    """dispatch-svc holds only the streets. map-svc has the addresses and the drawing too."""
    mapper, router = (resident_mb(target.pid(name)) for name in ("map-svc", "dispatch-svc"))
    result.add("map-svc's memory, with addresses and tiles", [mapper], "MB")
    ours = result.add("dispatch-svc's memory, with routing alone", [router], "MB")
    if peer:
        theirs = result.add("OSRM's memory", [resident_mb(peer.pid)], "MB")
        result.compare("Memory for routing, against OSRM", ours, theirs, at_most=1)


def add_new_speeds(target: Target, pairs: list[Pair], options: Options, result: Result) -> None:
    progress("New speeds")
    trips = list(made_up_trips(target, pairs, 500 if options.quick else 10000))
    lessons = [teach(target, trips) for _ in range(options.turns)]
    taking_up = (each.taking_up_s for each in lessons)
    result.add("New speeds for the whole map and week, CPU", taking_up, "s", at_most=1)
    result.add(f"Learning from {len(trips):,} trips", (each.wall_s for each in lessons), "s")
    add_memory(target, "with learned speeds", result)


def run(target: Target, options: Options, result: Result) -> None:
    peer = None
    if options.osrm:
        peer = Server(options.osrm, osrm.server_pid(options.osrm), osrm.route_call, osrm.table_call)
    if not peer:
        result.notes.append("Nothing is compared with OSRM, since there is no --osrm.")
    elif not options.osrm_profile:
        result.notes.append("OSRM's import is not timed, since there is no --osrm-profile.")
    pairs = list(reference_routes("porto"))
    draw_city(target, points_of(pairs))
    add_memory(target, "with no map", result)
    compare_import(target, peer, options, result)
    compare_questions(target, [map_svc(target), *filter(None, [peer])], pairs, options, result)
    compare_memory(target, peer, result)
    add_new_speeds(target, pairs, options, result)
