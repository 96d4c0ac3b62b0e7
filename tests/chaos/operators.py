"""An operator who sets up a region, keeps a witness in each town, and meddles with the matching."""

import asyncio
import time

from .drivers import Driver
from .person import Person, World
from .regions import Region
from .riders import Rider


class Operator(Person):
    def __init__(self, world: World, region: Region) -> None:
        super().__init__(world, "operator", f"{region.mode}-operator")
        self.region = region
        self.witnesses = {town: Driver(world, f"{town}-witness", region) for town in region.towns}

    async def found_towns(self) -> None:
        for town in self.region.towns:
            await self.ask(f"PUT /v1/cities/{town}", self.region.settings(town))
            self.world.recovery.signs |= {f"match in {town}", f"driver's state in {town}"}

    async def seat_witness(self, town: str) -> None:
        """A driver on a ride that never ends, whose state must return whatever Redis loses."""
        witness = self.witnesses[town]
        witness.at = self.region.centre(town)
        await witness.ask("PUT /v1/drivers/me", {"online": True})
        trip = await Rider(self.world, f"{town}-witness-rider", self.region).book(pickup=witness.at)
        await self.act(trip["id"], "assign", driver_id=witness.name)
        await witness.act(trip["id"], "arrive")
        await witness.act(trip["id"], "start")

    async def watch(self, town: str) -> None:
        while True:
            begun_at = time.time()
            trips = (await self.witnesses[town].report())["trips"]
            if [trip["status"] for trip in trips] == ["in_progress"]:
                self.world.recovery.note_sign(f"driver's state in {town}", begun_at)
            await self.pause(0.15)

    async def dismiss_witnesses(self) -> None:
        for witness in self.witnesses.values():
            for trip in (await witness.ask("GET /v1/drivers/me"))["trips"]:
                await self.act(trip["id"], "cancel")

    async def live(self) -> None:
        """Gives two trips to one driver at the same moment, or takes one away."""
        while not self.world.is_closing:
            await self.pause(0.5)
            newest = list(self.region.waiting)[-2:]
            driver = self.random.choice(self.region.drivers)
            await asyncio.gather(*(self.act(trip, "assign", driver_id=driver) for trip in newest))
            if newest and self.chance(0.2):
                await self.act(newest[0], self.random.choice(("unassign", "cancel")))
