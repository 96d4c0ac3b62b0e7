"""What it costs a map's servers to answer, and to take up new speeds."""

import heapq
import math
import random
import time
from typing import Callable, Iterator, NamedTuple, Sequence

from ..calls import Call, send
from ..options import Options
from ..processes import own_cpu_s
from ..results import Result
from ..target import Target
from .maps import Pair, PastTrip, Point, learn, points_of, route_call, routes, table_call

MONDAY_S, WEEK_S = 1772409600, 7 * 86400


class Server(NamedTuple):
    url: str
    pid: int
    route_call: Callable[[Pair], Call]
    table_call: Callable[[Sequence[Point], Sequence[Point]], Call]


def map_svc(target: Target) -> Server:
    return Server(target.url("map"), target.pid("map-svc"), route_call, table_call)


def nearest(points: Sequence[Point], to: Point, count: int) -> list[Point]:
    return heapq.nsmallest(count, points, lambda point: math.dist(point, to))


def questions(server: Server, pairs: Sequence[Pair]) -> dict[str, list[Call]]:
    """Every server gets the same."""
    draw, points = random.Random(1), points_of(pairs)
    pickups = points[:100]
    return {
        "A route": list(map(server.route_call, pairs)),
        "50 cars to a pickup": [server.table_call(draw.sample(points, 50), [to]) for to in pickups],
        "The nearest 50 cars to a pickup": [
            server.table_call(nearest(points, to, 51)[1:], [to]) for to in pickups
        ],
        "100 by 100": [
            server.table_call(draw.sample(points, 100), draw.sample(points, 100)) for _ in range(20)
        ],
    }


def cpu_ms(
    target: Target, server: Server, calls: list[Call], options: Options, result: Result
) -> float:
    """One call at a time, over and over."""
    seconds = math.ceil(options.seconds / 3)
    load = send(
        target,
        "",
        calls,
        server.url,
        watch=[server.pid],
        connections=1,
        repeat=True,
        seconds=seconds,
    )
    result.judge("Every question was answered 200", load.all_succeeded)
    return load.cpu_us(0) / 1000


def made_up_trips(target: Target, pairs: Sequence[Pair], count: int) -> Iterator[PastTrip]:
    """All over the map and all through the week, so that every period gets speeds of its own."""
    draw, points = random.Random(2), points_of(pairs)
    drives = [(draw.choice(points), draw.choice(points)) for _ in range(count)]
    for (start, end), route in zip(drives, routes(target, drives)):
        duration_s = route["duration_s"] * draw.lognormvariate(0.3, 0.2)
        yield PastTrip(*start, *end, 0, duration_s, MONDAY_S + draw.randrange(WEEK_S))


class Lesson(NamedTuple):
    wall_s: float
    taking_up_s: float  # the CPU of dispatch-svc, which only reads the new speeds and applies them


def teach(target: Target, trips: list[PastTrip]) -> Lesson:
    dispatch = target.pid("dispatch-svc")
    started_s, before_s = time.monotonic(), own_cpu_s(dispatch)
    learn(target, trips)
    return Lesson(time.monotonic() - started_s, own_cpu_s(dispatch) - before_s)
