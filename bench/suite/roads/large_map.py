"""A generated map with ten times Porto's nodes and ways.

It is a grid of districts between main roads. Inside one, a third of the streets are missing, a
fifth are one-way, and few lead out to the main roads.
"""

import itertools
import pathlib
import random
import subprocess
import tempfile
from typing import Iterator

from ..crowd import CENTRE
from ..options import Options
from ..processes import peak_memory_mb
from ..results import Result
from ..target import Target, progress
from .maps import Pair, Point, draw_city, import_map, points_of, remove_map
from .porto import add_memory
from .serving import cpu_ms, made_up_trips, map_svc, questions, teach

BLOCKS_A_DISTRICT, BLOCK_DEGREES, BENDS = 20, 0.0011, 4
DISTRICTS_A_SIDE, QUICK_DISTRICTS_A_SIDE = 40, 3

Corner = tuple[int, int]


def position(north: float, east: float) -> Point:
    return CENTRE["lat"] + north * BLOCK_DEGREES, CENTRE["lon"] + 1.4 * east * BLOCK_DEGREES


def side_tags(line: int, step: int, draw: random.Random) -> str:
    """Of the street that is `step` blocks along a line of the grid. Empty if it is missing."""
    if line % BLOCKS_A_DISTRICT == 0:
        return "highway=trunk" if line % (5 * BLOCKS_A_DISTRICT) == 0 else "highway=secondary"
    leads_out = step % BLOCKS_A_DISTRICT in (0, BLOCKS_A_DISTRICT - 1)
    if draw.random() > (0.1 if leads_out else 0.7):
        return ""
    return "highway=residential" + draw.choices(["", ",oneway=yes", ",oneway=-1"], [8, 1, 1])[0]


def opl_lines(blocks: int) -> Iterator[str]:
    """In osmium's text format, with each way straight after the nodes that only it has."""
    draw, ids = random.Random(5), itertools.count(1)

    def node(number: int, north: float, east: float) -> str:
        return "n{} y{:.7f} x{:.7f}\n".format(number, *position(north, east))

    corners = {corner: next(ids) for corner in itertools.product(range(blocks + 1), repeat=2)}
    yield from (node(number, *corner) for corner, number in corners.items())
    for order, line, step in itertools.product((1, -1), range(blocks + 1), range(blocks)):
        if tags := side_tags(line, step, draw):
            bends = [next(ids) for _ in range(BENDS)]
            for place, number in enumerate(bends, 1):
                yield node(
                    number, *(line + draw.gauss(0, 0.04), step + place / (BENDS + 1))[::order]
                )
            start, end = (corners[(line, along)[::order]] for along in (step, step + 1))
            nodes = ",".join(f"n{number}" for number in (start, *bends, end))
            yield f"w{next(ids)} T{tags},name=Street%20%{order * line} N{nodes}\n"


def write_map(path: pathlib.Path, blocks: int) -> None:
    text = path.with_name("map.opl")
    with text.open("w") as file:
        file.writelines(opl_lines(blocks))
    subprocess.run(["osmium", "sort", "--no-progress", "--output", path, text], check=True)


def random_pairs(blocks: int) -> list[Pair]:
    draw = random.Random(6)
    points = [position(draw.uniform(0, blocks), draw.uniform(0, blocks)) for _ in range(1000)]
    return list(zip(points[::2], points[1::2]))


def run(target: Target, options: Options, result: Result) -> None:
    progress("A generated map")
    blocks = BLOCKS_A_DISTRICT * (QUICK_DISTRICTS_A_SIDE if options.quick else DISTRICTS_A_SIDE)
    pairs = random_pairs(blocks)
    draw_city(target, points_of(pairs))
    with tempfile.TemporaryDirectory(prefix="flagfall-map-") as folder:
        path = pathlib.Path(folder, "map.osm.pbf")
        write_map(path, blocks)
        usage = import_map(target, path)
    result.add("A generated map: import, until it is served", [usage.wall_s], "s")
    result.add("  the import's peak memory", [usage.peak_mb], "MB")
    server = map_svc(target)
    for name, calls in questions(server, pairs).items():
        turns = (cpu_ms(target, server, calls, options, result) for _ in range(options.turns))
        result.add(f"  {name.lower()}, CPU", turns, "ms")
    add_memory(target, "with the generated map", result)
    lesson = teach(target, list(made_up_trips(target, pairs, 500 if options.quick else 10000)))
    result.add("  new speeds for the whole map and week, CPU", [lesson.taking_up_s], "s")
    result.add("  learning them", [lesson.wall_s], "s")
    result.add("  map-svc's peak memory", [peak_memory_mb(server.pid)], "MB")
    remove_map(target)
