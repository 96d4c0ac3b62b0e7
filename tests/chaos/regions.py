"""Where the rides are: for each way of matching, two towns on different shards with one border."""

import asyncio
import itertools
import random

from redis.crc import key_slot

from .history import Json
from .recovery import Recovery

MODES = ("direct", "grab", "bid", "pool")
SEATS = 4
SEARCH_S = 10
SILENCE_S = 8


def name_on_shard(stem: str, shard: int) -> str:
    names = (f"{stem}-{number}" for number in itertools.count())
    return next(name for name in names if key_slot(name.encode()) * 3 // 16384 == shard % 3)


class Region:
    def __init__(self, mode: str) -> None:
        number = MODES.index(mode)
        self.mode, self.lat, self.lon = mode, 10 + 2 * number, 20
        self.towns = [
            name_on_shard(f"{mode}-{side}", number + shard)
            for shard, side in enumerate(("west", "east"))
        ]
        self.drivers: list[str] = []
        # What people know without the API: when each ride was booked, and that a ride has ended.
        self.waiting: dict[str, float] = {}
        self.arrivals: dict[str, asyncio.Event] = {}

    def point(self, chooser: random.Random, north: float = 0) -> Json:
        """Within about a kilometre of the middle of the border."""
        return {
            "lat": round(self.lat + north + chooser.uniform(-0.01, 0.01), 6),
            "lon": round(self.lon + chooser.uniform(-0.01, 0.01), 6),
        }

    def note_match(self, trip: Json, recovery: Recovery) -> None:
        recovery.note_sign(f"match in {trip['city']}", self.waiting.get(trip["id"], 0))

    def centre(self, town: str) -> Json:
        return {"lat": self.lat, "lon": self.lon + (-0.05, 0.05)[self.towns.index(town)]}

    def settings(self, town: str) -> Json:
        west = self.lon - 0.1 * (town == self.towns[0])
        east, south, north = west + 0.1, self.lat - 0.1, self.lat + 0.1
        corners = [[west, south], [east, south], [east, north], [west, north], [west, south]]
        return {
            "name": town, "currency": "USD", "timezone": "UTC",
            "boundary": {"type": "Polygon", "coordinates": [corners]},
            "tariff": {"base": 250, "per_km": 150, "per_minute": 40, "minimum": 500},
            "pool": {"wait_s": 900, "detour_s": 900},
            "dispatch": {
                "mode": "direct" if self.mode == "pool" else self.mode, "grab_size": 3,
                "offer_s": 2, "bid_s": 2, "search_s": SEARCH_S, "silence_s": SILENCE_S,
            },
        }
