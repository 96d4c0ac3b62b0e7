"""Drivers, who report, answer offers and drive, and sometimes give up a trip or fall silent."""

import asyncio
import json
import time

from .history import Json
from .person import HANG_UP_SHARE, Person, World
from .phone import Phone, work_of
from .regions import SILENCE_S, Region

REPORT_S = 0.25
SYNC_S = 1
NEXT_STEPS = {"accepted": "arrive", "arrived": "start", "in_progress": "complete"}


class Driver(Person):
    def __init__(self, world: World, name: str, region: Region) -> None:
        super().__init__(world, "driver", name)
        self.region = region
        self.at = region.point(self.random)
        self.trips: dict[str, str] = {}
        self.versions: dict[str, int] = {}
        self.answered: set[str] = set()
        self.phone = Phone(self)
        self.reported_at = world.history.reported_at[name]

    async def live(self) -> None:
        while True:
            await self.report_in_passing()
            work = self.phone.work
            for trip in work["trips"]:
                self.learn(trip)
            fresh = [offer for offer in work["offers"] if offer["id"] not in self.answered]
            self.answered = {offer["id"] for offer in work["offers"]}
            await asyncio.gather(*map(self.answer, fresh))
            await self.drive()
            await self.phone.await_news(self.random.uniform(0.5, 1.5) * REPORT_S)

    async def report(self) -> Json:
        """Tries until the fix is known to be taken, and gives the present work."""
        while not await self.phone.deliver(self.at):
            await self.pause(0.2)
        self.reported_at.append(time.time())
        return self.phone.work

    async def report_in_passing(self) -> None:
        """Most fixes get no answer. Hanging up now and then spreads the phones over the copies
        again, after a fault has driven them all to one."""
        if self.reported_at and time.time() < self.reported_at[-1] + SYNC_S:
            await self.phone.send(json.dumps(self.at))
            return
        await self.report()
        if self.chance(HANG_UP_SHARE):
            self.phone.hang_up()

    async def stale_work(self) -> str:
        """How the phone's work differs from the truth, if it does. It sends nothing on the link."""
        truth = work_of(await self.ask("GET /v1/drivers/me"))
        told = self.phone.work
        return "" if told == truth else f"{self.name} was last told {told}, and has {truth}"

    def learn(self, trip: Json) -> None:
        """Pushes can trail replies, so the higher version counts."""
        if trip["version"] <= self.versions.get(trip["id"], 0):
            return
        self.versions[trip["id"]] = trip["version"]
        self.trips[trip["id"]] = trip["status"]
        if trip["status"] not in NEXT_STEPS:
            del self.trips[trip["id"]]

    async def answer(self, offer: Json) -> None:
        path, acceptance = f"/v1/offers/{offer['id']}", f"accept {offer['trip_id']} {self.name}"
        if self.chance(0.005):
            return
        if self.chance(0.03):
            await self.write(f"{path}/decline", f"decline {offer['id']}", {})
        elif "bidding" in offer:
            amount = self.random.randint(offer["bidding"]["min"], offer["bidding"]["max"])
            effect = f"counter {offer['id']} {amount}"
            await self.write(f"{path}/counter", effect, {"amount": amount})
        elif trip := await self.write(f"{path}/accept", acceptance, {}):
            self.region.note_match(trip, self.world.recovery)
            self.learn(trip)

    async def drive(self) -> None:
        """A shared car dawdles and picks up first, so that it fills."""
        if self.trips and self.chance(0.001):
            await asyncio.sleep(SILENCE_S + 2)
        if self.region.mode == "pool" and self.chance(0.5):
            return
        for trip_id in sorted(self.trips, key=lambda each: self.trips[each] == "in_progress"):
            while await self.step(trip_id) and self.region.mode != "pool":
                pass
            if self.trips.get(trip_id) == "arrived":
                await self.step(trip_id)

    async def step(self, trip_id: str) -> bool:
        """Whether there is more to do for the trip."""
        gives_up = self.trips[trip_id] == "accepted" and self.chance(0.02)
        if not gives_up and not await self.reach(trip_id):
            return False
        trip = await self.act(trip_id, "cancel" if gives_up else NEXT_STEPS[self.trips[trip_id]])
        if not trip:
            del self.trips[trip_id]
            self.versions[trip_id] -= 1  # so the phone's work says if it is still theirs
            return False
        self.learn(trip)
        if trip["status"] == "completed":
            self.drop_off(trip)
        return trip_id in self.trips

    async def reach(self, trip_id: str) -> bool:
        """Reports from where the next step belongs. False until that stop has been pushed."""
        kind = "dropoff" if self.trips[trip_id] == "in_progress" else "pickup"
        place = next(({"lat": stop["lat"], "lon": stop["lon"]} for stop in self.phone.work["stops"]
                      if (stop["trip_id"], stop["kind"]) == (trip_id, kind)), None)
        if place and place != self.at:
            self.at = place
            await self.report()
        return place is not None

    def drop_off(self, trip: Json) -> None:
        self.world.history.trips += 1
        self.at = self.region.point(self.random)
        if trip["id"] in self.region.arrivals:
            self.region.arrivals[trip["id"]].set()
