"""Riders, who book one ride after another, and sometimes cancel or book twice."""

import asyncio
import contextlib
import time

from .history import Json
from .person import Person, World
from .regions import Region

ENDS = ("completed", "canceled", "expired")


class Rider(Person):
    def __init__(self, world: World, name: str, region: Region) -> None:
        super().__init__(world, "rider", name)
        self.region = region

    async def live(self) -> None:
        while not self.world.is_closing:
            await self.pause(0.02)
            begun_at = time.time()
            bookings = [self.book() for _ in range(2 if self.chance(0.02) else 1)]
            booked = [trip for trip in await asyncio.gather(*bookings) if trip]
            if booked:
                self.region.waiting[booked[0]["id"]] = begun_at
            if trip := booked[0] if booked else await self.ask("GET /v1/trips/current"):
                await self.ride(trip)

    async def book(self, **ride: object) -> Json:
        note = next(self.keys)
        ride = {
            "pickup": self.region.point(self.random),
            "dropoff": self.region.point(self.random, north=0.05),
            "note": note,
            **ride,
        }
        if self.region.mode == "pool":
            ride.update(product="pool", seats=self.random.choice((1, 1, 2)))
        return await self.write("/v1/ride-requests", f"request {self.name} {note}", ride)

    async def ride(self, trip: Json) -> None:
        trip_id = trip["id"]
        arrival = self.region.arrivals[trip_id] = asyncio.Event()
        if self.chance(0.04):
            await self.pause(0.2)
            trip = await self.act(trip_id, "cancel") or trip
        while trip["status"] not in ENDS:
            if self.region.mode == "bid" and trip["status"] == "searching":
                trip = await self.take_bid(trip_id) or trip
            with contextlib.suppress(asyncio.TimeoutError):
                await asyncio.wait_for(arrival.wait(), 1)
                break
            trip = await self.ask(f"GET /v1/trips/{trip_id}") or self.lost(trip_id)
        del self.region.arrivals[trip_id]
        self.region.waiting.pop(trip_id, None)

    def lost(self, trip_id: str) -> Json:
        self.world.history.wrong_replies.append(f"{self.name} cannot find their trip {trip_id}")
        return {"status": "canceled"}

    async def take_bid(self, trip_id: str) -> Json:
        for _ in range(8):
            await self.pause(0.25)
            if bids := (await self.ask(f"GET /v1/trips/{trip_id}/bids")).get("bids"):
                path = f"/v1/bids/{self.random.choice(bids)['id']}/accept"
                if trip := await self.write(path, f"take {trip_id} {self.name}", {}):
                    self.region.note_match(trip, self.world.recovery)
                    return trip
        return {}
