"""Everybody together: how they start, and how they wind down."""

import asyncio
from typing import Coroutine

from .cluster import Cluster, until
from .drivers import Driver
from .market import Market
from .operators import Operator
from .person import World
from .regions import MODES, Region
from .riders import Rider

Life = Coroutine[None, None, None]
UNSETTLED = """
    SELECT FROM trips.trips WHERE trips.is_open(status) AND rider_id NOT LIKE '%-witness-rider'
    UNION ALL SELECT FROM market.orders WHERE status IN ('queued', 'held') AND auction_id IS NULL
    UNION ALL SELECT FROM trips.trips WHERE ride ? 'fare_pending'
    UNION ALL SELECT FROM trips.outbox"""


class Workload:
    def __init__(self, world: World, riders: int) -> None:
        self.world = world
        self.operators = [Operator(world, Region(mode)) for mode in MODES]
        self.market = Market(world, crowd=8)
        self.riders: list[Rider] = []
        self.drivers: list[Driver] = []
        self.customers: list[asyncio.Task[None]] = []
        self.staff: list[asyncio.Task[None]] = []
        self.phones: list[asyncio.Task[None]] = []
        for operator in self.operators:
            self.populate(operator.region, riders // len(MODES))
        witnesses = [each for operator in self.operators for each in operator.witnesses.values()]
        self.on_link = self.drivers + witnesses

    def populate(self, region: Region, riders: int) -> None:
        drivers = max(4, riders // 2 if region.mode == "pool" else riders)
        region.drivers = [f"{region.mode}-driver-{number}" for number in range(drivers)]
        self.drivers += [Driver(self.world, name, region) for name in region.drivers]
        names = [f"{region.mode}-rider-{number}" for number in range(riders)]
        self.riders += [Rider(self.world, name, region) for name in names]

    async def found_towns(self) -> None:
        await asyncio.gather(*(operator.found_towns() for operator in self.operators))

    async def start(self, group: asyncio.TaskGroup) -> None:
        posts = [(operator, town) for operator in self.operators for town in operator.region.towns]
        await asyncio.gather(*(operator.seat_witness(town) for operator, town in posts))
        staff: list[Life] = [operator.watch(town) for operator, town in posts]
        staff += [driver.live() for driver in self.drivers]
        customers: list[Life] = [self.market.hold_sales(), self.market.hold_auctions()]
        customers += [rider.live() for rider in self.riders]
        customers += [operator.live() for operator in self.operators]
        self.phones = [group.create_task(driver.phone.stay_linked()) for driver in self.on_link]
        self.staff = [group.create_task(life) for life in staff]
        self.customers = [group.create_task(life) for life in customers]

    async def finish(self, cluster: Cluster) -> None:
        """Nothing new is begun, and the drivers work until all that was begun has ended."""
        self.world.is_closing = True
        await until("every customer to be served", lambda: all(c.done() for c in self.customers))
        await until("every trip and hold to end", lambda: not cluster.sql(UNSETTLED))
        for task in self.staff:
            task.cancel()

    async def dismiss_witnesses(self) -> None:
        await asyncio.gather(*(operator.dismiss_witnesses() for operator in self.operators))

    def switch_phones_off(self) -> None:
        for task in self.phones:
            task.cancel()

    async def stale_phones(self) -> list[str]:
        faults = await asyncio.gather(*(driver.stale_work() for driver in self.on_link))
        return list(filter(None, faults))

    async def ghosts(self) -> list[str]:
        """With no work left, each driver must be told of none, and be found exactly once."""
        works = await asyncio.gather(*(driver.report() for driver in self.drivers))
        found = []
        for operator in self.operators:
            place = f"lat={operator.region.lat}&lon={operator.region.lon}"
            nearby = await operator.ask(f"GET /v1/nearby?{place}&radius_m=9000&limit=500")
            found += [driver["id"] for driver in nearby["drivers"]]
        return [
            f"{driver.name} is found {found.count(driver.name)} times, and told {work}"
            for driver, work in zip(self.drivers, works)
            if work["trips"] or work["offers"] or found.count(driver.name) != 1
        ]
