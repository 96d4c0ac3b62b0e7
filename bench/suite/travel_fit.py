"""Fits the built-in travel estimate to one file of taxi trips, and gives its error on another."""

import argparse
import calendar
import csv
import datetime
import os
import pathlib
import sys
from dataclasses import asdict, dataclass
from typing import Iterator

import numpy as np
from numpy.typing import NDArray

from .faults import explain
from .target import ROOT

Numbers = NDArray[np.float64]

TRIPS = pathlib.Path(os.environ.get("FLAGFALL_DATA", ROOT / "../shared/data")) / "trips"
FIT_FILE = TRIPS / "nyc_yellow_2015-01-15_day_sample.csv"
TEST_FILE = TRIPS / "nyc_yellow_2016-03-10_0707-0828.csv"

TIMES = ("tpep_pickup_datetime", "tpep_dropoff_datetime")
NUMBERS = ("pickup_latitude", "pickup_longitude", "dropoff_latitude", "dropoff_longitude")
EARTH_RADIUS_M, MILE_M = 6371008.8, 1609.344

# Pooling adds legs together, so most trips must lie wholly on the first slope.
KNEES_M = range(6000, 12001, 250)


@dataclass
class Trips:
    straight_m: Numbers
    driven_m: Numbers
    duration_s: Numbers


@dataclass
class Estimate:
    """The constants of travel/core/travel.c."""

    detour: float
    street_m: float
    street_mps: float
    road_mps: float

    def distance_m(self, trips: Trips) -> Numbers:
        return trips.straight_m * self.detour

    def duration_s(self, trips: Trips) -> Numbers:
        distance_m = self.distance_m(trips)
        on_streets_m: Numbers = np.minimum(distance_m, self.street_m)
        return on_streets_m / self.street_mps + (distance_m - on_streets_m) / self.road_mps


ROUND_FIGURES = Estimate(1.3, 4000, 4.2, 9)


def straight_m(lat: Numbers, lon: Numbers, to_lat: Numbers, to_lon: Numbers) -> Numbers:
    """By the haversine formula, from degrees."""
    north, east = np.radians(to_lat - lat), np.radians(to_lon - lon)
    shrink = np.cos(np.radians(lat)) * np.cos(np.radians(to_lat))
    haversine = np.sin(north / 2) ** 2 + shrink * np.sin(east / 2) ** 2
    return np.asarray(2 * EARTH_RADIUS_M * np.arcsin(np.sqrt(haversine)))


def read_rows(path: pathlib.Path) -> Iterator[list[float]]:
    """Each has the ends, the metres driven, the seconds taken and the start, as if that were UTC.

    Rows that cannot be read, such as one cut short, are left out.
    """
    with path.open(newline="", encoding="utf-8-sig") as file:
        reader = csv.DictReader(file, restval="")
        if missing := {*TIMES, *NUMBERS, "trip_distance"} - set(reader.fieldnames or ()):
            raise ValueError(f"{path} lacks the columns {', '.join(sorted(missing))}")
        for row in reader:
            try:
                start, end = (datetime.datetime.fromisoformat(row[name][:19]) for name in TIMES)
                ends = [float(row[name]) for name in NUMBERS]
                times_s = (end - start).total_seconds(), calendar.timegm(start.timetuple())
                yield [*ends, float(row["trip_distance"]) * MILE_M, *times_s]
            except ValueError:
                continue


def are_sound(rows: Numbers) -> NDArray[np.bool_]:
    """Not failed fixes, meters left running, or journeys that came back to their start."""
    line_m, driven_m, duration_s = straight_m(*rows.T[:4]), rows[:, 4], rows[:, 5]
    sound = (line_m >= 200) & (line_m <= 100000) & (duration_s >= 30) & (duration_s <= 3 * 3600)
    sound &= (driven_m >= 0.8 * line_m) & (driven_m <= 5 * line_m) & (driven_m <= 40 * duration_s)
    return sound


def read_trips(path: pathlib.Path) -> Trips:
    rows = np.reshape(list(read_rows(path)), (-1, 7))
    rows = rows[are_sound(rows)]
    if not len(rows):
        raise ValueError(f"{path} has no usable trip")
    return Trips(straight_m(*rows.T[:4]), rows[:, 4], rows[:, 5])


def mean_error(estimated: Numbers, real: Numbers) -> float:
    return float(np.abs(estimated - real).mean())


def fit_speeds(trips: Trips, detour: float, knee_m: float) -> Estimate:
    from scipy.optimize import minimize  # type: ignore[import]  # slow to load

    def error(speeds: Numbers) -> float:
        return mean_error(Estimate(detour, knee_m, *speeds).duration_s(trips), trips.duration_s)

    street_mps, road_mps = minimize(error, [5, 10], method="Nelder-Mead").x
    return Estimate(detour, knee_m, round(street_mps, 2), round(road_mps, 2))


def fit(trips: Trips) -> Estimate:
    """By least absolute error, which a few very slow trips do not pull about."""
    detours = np.arange(100, 300) / 100
    detour = min(detours, key=lambda each: mean_error(trips.straight_m * each, trips.driven_m))
    fits = (fit_speeds(trips, detour, knee_m) for knee_m in KNEES_M)
    return min(fits, key=lambda each: mean_error(each.duration_s(trips), trips.duration_s))


def describe(estimated: Numbers, real: Numbers, unit: str) -> str:
    relative = (estimated - real) / real
    return (
        f"mean error {mean_error(estimated, real):.0f} {unit}, "
        f"median {np.median(np.abs(relative)):.1%}, "
        f"p90 {np.percentile(np.abs(relative), 90):.1%}, median bias {np.median(relative):+.1%}"
    )


def report(title: str, trips: Trips, fitted: Estimate) -> None:
    print(f"\n{title}: {len(trips.duration_s):,} trips")
    for name, estimate in (("fitted", fitted), ("round figures", ROUND_FIGURES)):
        print(f"  {name:14} time     ", describe(estimate.duration_s(trips), trips.duration_s, "s"))
        print(f"  {name:14} distance ", describe(estimate.distance_m(trips), trips.driven_m, "m"))


def main() -> None:
    parser = argparse.ArgumentParser("bench/fit-travel", add_help=False)
    parser.add_argument("fit", nargs="?", type=pathlib.Path, default=FIT_FILE)
    parser.add_argument("test", nargs="?", type=pathlib.Path, default=TEST_FILE)
    arguments = parser.parse_args()
    seen, unseen = read_trips(arguments.fit), read_trips(arguments.test)
    fitted = fit(seen)
    print(", ".join(f"{name} = {value:g}" for name, value in asdict(fitted).items()))
    report(f"Fitted on {arguments.fit.name}", seen, fitted)
    report(f"Tested on {arguments.test.name}", unseen, fitted)


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError, csv.Error) as error:
        sys.exit(f"bench/fit-travel: {explain(error)}")
