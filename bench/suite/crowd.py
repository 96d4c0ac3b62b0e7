"""The benchmarks' city and its drivers, as load/crowd.c places them."""

import json
import math
from dataclasses import dataclass
from typing import Optional

from .target import Load, Target, flags_of

CITY = "bench"
CENTRE: dict[str, float] = {"lat": 45, "lon": -30}
REPORTS_PER_SEARCH = 100
PEAK_RATE = 150000


def city_id(number: int) -> str:
    return f"{CITY}-{number}" if number else CITY


def driver_id(number: int) -> str:
    return f"~{number}"


def add_city(target: Target, **dispatch: object) -> None:
    put_city(target, 0, dispatch=dispatch)


def put_city(target: Target, number: int, **rules: object) -> None:
    middle = CENTRE["lon"] + 0.75 * number
    west, east, south, north = middle - 0.3, middle + 0.3, 44.8, 45.2
    corners = [[west, south], [east, south], [east, north], [west, north], [west, south]]
    city: dict[str, object] = {
        "name": "Benchmark",
        "currency": "USD",
        "timezone": "UTC",
        "tariff": {"base": 250, "per_km": 150, "per_minute": 40, "minimum": 500},
        "boundary": {"type": "Polygon", "coordinates": [corners]},
    }
    target.call("PUT", f"/v1/cities/{city_id(number)}", city | rules)


def distance_m(one: dict[str, float], other: dict[str, float]) -> float:
    north, east = (math.radians(other[axis] - one[axis]) / 2 for axis in ("lat", "lon"))
    shrink = math.cos(math.radians(one["lat"])) * math.cos(math.radians(other["lat"]))
    return (
        2 * 6371008.8 * math.asin(math.hypot(math.sin(north), math.sqrt(shrink) * math.sin(east)))
    )


def is_found_at(target: Target, driver: str, place: dict[str, float]) -> bool:
    """Whether a search finds an available driver within a metre of the place."""
    found = target.call("GET", "/v1/nearby", radius_m=1, **place)["drivers"]
    return any(each["id"] == driver for each in found)


@dataclass
class Crowd:
    """Reports go on from run to run, so that drivers move rather than jump."""

    target: Target
    url: str
    drivers: int
    reports: int = 0
    downtown: bool = False
    cities: int = 1

    @property
    def shape(self) -> dict[str, object]:
        return {"drivers": self.drivers, "downtown": self.downtown, "cities": self.cities}

    def load(self, workload: str, watch: Optional[list[int]] = None, **options: object) -> Load:
        return self.target.load(
            self.url, workload, watch, first=self.reports, **self.shape, **options
        )

    def report(self, watch: Optional[list[int]] = None, **options: object) -> Load:
        load = self.load("reports", watch, **options)
        self.reports += load.sent
        return load

    def report_and_search(self, watch: list[int], searches: int) -> Load:
        load = self.load("mixed", watch, count=searches * (REPORTS_PER_SEARCH + 1), seconds=600)
        self.reports += load.sent - load.sent // (REPORTS_PER_SEARCH + 1)
        return load

    def report_all(self) -> Load:
        return self.report(count=self.drivers, seconds=600)

    def last_places(self) -> dict[str, dict[str, float]]:
        """Where each driver last said they were."""
        flags = flags_of(reports=self.reports, **self.shape)
        places: dict[str, dict[str, float]] = json.loads(self.target.run("crowd-places", *flags))
        return places
