"""How near the routes are to OSRM's, and the learned times to those of real taxi trips."""

import bisect
import contextlib
import pathlib
import random
import statistics
from typing import Iterable, Iterator, NamedTuple

import numpy as np

from ..calls import fetch
from ..options import Options
from ..results import Lines, Result
from ..target import Target, progress
from ..travel_fit import FIT_FILE, TEST_FILE, are_sound, read_rows
from .maps import OSM, PastTrip, draw_city, import_map, learn, points_of, reference_routes
from .maps import remove_map, route_call, routes

MANHATTAN = [(40.70, -74.02), (40.88, -73.91)]
# In time order, trips are learned in batches. One that ended in the present batch is not yet known.
BATCH_S, BATCH_LEAST = 120, 20


def percent_off(ratios: Iterable[float]) -> float:
    return 100 * statistics.median(abs(ratio - 1) for ratio in ratios)


def percent_bias(ratios: Iterable[float]) -> float:
    return 100 * (statistics.median(ratios) - 1)


def add_agreement(target: Target, name: str, result: Result) -> None:
    theirs = reference_routes(name)
    draw_city(target, points_of(theirs))
    import_map(target, OSM / f"{name}.osm.pbf")
    ours = routes(target, theirs)
    ratios = [route["distance_m"] / metres for route, metres in zip(ours, theirs.values())]
    near = 100 * statistics.mean(abs(ratio - 1) <= 0.1 for ratio in ratios)
    result.add(f"{name}: distance from OSRM's", [percent_off(ratios)], "%", at_most=3)
    result.add("  routes within 10% of it", [near], "%", at_least=80)
    result.judge(
        "There is a route wherever OSRM has one", all(each["source"] == "map" for each in ours)
    )
    remove_map(target)


class Record(NamedTuple):
    """All are learned from, as an operator's file would be. Only the sound ones are foretold."""

    trips: list[PastTrip]
    sound: set[PastTrip]


def read_record(path: pathlib.Path) -> Record:
    rows = list(read_rows(path))
    trips = [PastTrip(*row) for row in rows]
    sound = {trip for trip, is_sound in zip(trips, are_sound(np.array(rows))) if is_sound}
    return Record(random.Random(4).sample(trips, len(trips)), sound)


class Forecast(NamedTuple):
    trip: PastTrip
    time: float  # these are ratios to what was real
    distance: float


def foretell(target: Target, record: Record, trips: Iterable[PastTrip]) -> list[Forecast]:
    """Leaves out the trips that begin or end off the map."""
    asked = [trip for trip in trips if trip in record.sound]
    calls = [route_call(trip.ends, trip.start_s) for trip in asked]
    return [
        Forecast(trip, route["duration_s"] / trip.duration_s, route["distance_m"] / trip.driven_m)
        for trip, route in zip(asked, fetch(target, "map", calls) if calls else [])
        if route["source"] == "map"
    ]


@contextlib.contextmanager
def manhattan(target: Target) -> Iterator[None]:
    draw_city(target, MANHATTAN)
    import_map(target, OSM / "manhattan-grid.osm.pbf")
    yield
    remove_map(target)


def add_split(target: Target, record: Record, result: Result) -> None:
    quarter = len(record.trips) // 4
    before = foretell(target, record, record.trips[:quarter])
    learn(target, record.trips[quarter:])
    after = foretell(target, record, record.trips[:quarter])
    result.add("Time error, by the map's tags", [percent_off(each.time for each in before)], "%")
    time = percent_off(each.time for each in after)
    distance = percent_off(each.distance for each in after)
    result.add("Time error, learned from three trips in four", [time], "%", at_most=17)
    result.add("  distance error", [distance], "%", at_most=5)
    result.add("  trips foretold", [len(after)], "")


def add_time_order(target: Target, record: Record, result: Result) -> None:
    by_end = sorted(record.trips, key=lambda trip: trip.end_s)
    batches: dict[float, list[PastTrip]] = {}
    for trip in sorted(record.trips, key=lambda trip: trip.start_s):
        batches.setdefault(trip.start_s // BATCH_S * BATCH_S, []).append(trip)
    forecasts, learned = [], 0
    for now_s, trips in batches.items():
        ended = bisect.bisect_left(by_end, now_s, key=lambda trip: trip.end_s)
        if ended - learned >= BATCH_LEAST:
            learn(target, by_end[learned:ended])
            learned = ended
        forecasts += foretell(target, record, trips)
    times = [each.time for each in forecasts]
    result.add("Time error, from the trips that had ended", [percent_off(times)], "%", at_most=19)
    result.add("  bias, either way", [abs(percent_bias(times))], "%", at_most=5)
    result.add("  trips foretold", [len(times)], "")


def biases_by_hour(forecasts: list[Forecast]) -> list[float]:
    """Of the three hours from each hour of the day."""
    return [
        percent_bias(each.time for each in forecasts if (each.trip.start_s // 3600 - hour) % 24 < 3)
        for hour in range(24)
    ]


def add_whole_day(target: Target, record: Record, result: Result) -> None:
    half = len(record.trips) // 2
    before = biases_by_hour(foretell(target, record, record.trips[:half]))
    learn(target, record.trips[half:])
    after = biases_by_hour(foretell(target, record, record.trips[:half]))
    result.add(
        "Worst bias of three hours, learned from half a day's trips",
        [max(abs(bias) for bias in after)],
        "%",
        at_most=10,
    )
    curves = {"learned": after, "by the map's tags": before}
    result.plots.append(
        Lines("Bias of quoted times", "three hours from", "%", list(range(24)), curves)
    )


def run(target: Target, options: Options, result: Result) -> None:
    progress("Agreement with OSRM's routes")
    for path in sorted(OSM.glob("*.routes.csv"))[: 1 if options.quick else None]:
        add_agreement(target, path.name.partition(".")[0], result)
    progress("Learning from New York's taxis")
    parts = [(add_split, TEST_FILE), (add_time_order, TEST_FILE), (add_whole_day, FIT_FILE)]
    for add, path in parts[: 1 if options.quick else None]:
        with manhattan(target):
            add(target, read_record(path), result)
