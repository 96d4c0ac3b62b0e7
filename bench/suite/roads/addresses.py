"""Addresses and tiles, on the extracts that have a list of addresses."""

import math
import urllib.parse

from ..calls import Call, fetch, send
from ..crowd import CITY, distance_m
from ..options import Options
from ..results import Result
from ..rides import as_operator
from ..target import Target, progress
from .maps import OSM, Point, as_json, draw_city, import_map, read_table, remove_map

ZOOMS = (12, 15, 18)


def search_call(text: str) -> Call:
    return as_operator("GET", f"/v1/addresses?{urllib.parse.urlencode({'q': text, 'city': CITY})}")


def tile_call(point: Point, zoom: int) -> Call:
    x = (point[1] + 180) / 360
    y = (1 - math.asinh(math.tan(math.radians(point[0]))) / math.pi) / 2
    return as_operator("GET", f"/v1/tiles/{zoom}/{int(x * 2**zoom)}/{int(y * 2**zoom)}.png")


def add_cost(target: Target, name: str, calls: list[Call], result: Result) -> None:
    load = send(target, "map", calls, watch=[target.pid("map-svc")], connections=1)
    result.add(f"  {name}, CPU", [load.cpu_us(0) / 1000], "ms")
    result.judge("Every question was answered 200", load.all_succeeded)


def measure(target: Target, name: str, result: Result) -> None:
    rows = read_table(f"{name}.addresses.csv")
    known = {row["query"]: (float(row["lat"]), float(row["lon"])) for row in rows}
    points = list(known.values())
    draw_city(target, points)
    import_map(target, OSM / f"{name}.osm.pbf")
    replies = fetch(target, "map", list(map(search_call, known)))
    right = sum(
        any(distance_m(first, as_json(point)) <= 100 for first in reply["addresses"][:1])
        for point, reply in zip(points, replies)
    )
    result.add(
        f"{name}: addresses first, within 100 m", [100 * right / len(known)], "%", at_least=95
    )
    typed = [search_call(text[:end]) for text in known for end in range(1, len(text) + 1)]
    add_cost(target, "a search at each letter typed", typed, result)
    for zoom in ZOOMS:
        tiles = list(dict.fromkeys(tile_call(point, zoom) for point in points))
        add_cost(target, f"drawing a tile at zoom {zoom}", tiles, result)
    remove_map(target)


def run(target: Target, options: Options, result: Result) -> None:
    progress("Addresses and tiles")
    for path in sorted(OSM.glob("*.addresses.csv"))[: 1 if options.quick else None]:
        measure(target, path.name.partition(".")[0], result)
