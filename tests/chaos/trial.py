"""One run, from its first fault to its verdicts."""

import argparse
import asyncio
import collections
import random
import ssl
import time
from typing import Awaitable, Callable

from suite.target import progress

from .checks import CHECKS
from .cluster import COPIES, WITHIN_S, Cluster, Stuck
from .evidence import Evidence
from .faults import Fault, Saboteur, faults_named, kind_of, schedule
from .options import GUARDS
from .person import World
from .report import print_recoveries, print_verdicts, print_work
from .wire import Wire
from .workload import Workload

CHECK_EVERY = 50
CONVERGE_S = 10


async def lasting(probe: Callable[[], Awaitable[list[str]]]) -> list[str]:
    """The faults that the probe still finds once things have had time to settle."""
    deadline = time.time() + CONVERGE_S
    while (faults := await probe()) and time.time() < deadline:
        await asyncio.sleep(0.2)
    return faults


class Trial:
    def __init__(self, cluster: Cluster, options: argparse.Namespace) -> None:
        self.cluster, self.options = cluster, options
        secret = cluster.env["FLAGFALL_TOKEN_SECRET"]
        driver_url = cluster.env["FLAGFALL_DRIVER_URL"]
        tls = ssl.create_default_context(cafile=cluster.state / "driver.crt")
        self.world = World(options.seed, secret, Wire(cluster.port), driver_url, tls)
        self.workload = Workload(self.world, options.riders)
        self.recoveries: dict[str, list[float]] = collections.defaultdict(list)
        self.broken: list[str] = []
        self.ghosts: list[str] = []
        self.stale: list[str] = []
        self.stuck: list[str] = []

    async def run(self) -> bool:
        """Whether every invariant held."""
        await self.prepare()
        try:
            async with asyncio.TaskGroup() as group:
                await asyncio.wait_for(self.workload.start(group), WITHIN_S)
                await self.sabotage()
                await self.wind_down()
        except* Stuck as errors:
            self.stuck = list(map(str, errors.exceptions))
        progress("Checking")
        self.broken += await self.cluster.broken_invariants()
        return await asyncio.to_thread(self.judge)

    async def prepare(self) -> None:
        if self.options.without:
            self.cluster.sql(GUARDS[self.options.without].read_text())
        await asyncio.wait_for(self.workload.found_towns(), WITHIN_S)
        await self.cluster.lay_links()

    async def sabotage(self) -> None:
        options, history = self.options, self.world.history
        saboteur = Saboteur(self.cluster, random.Random(options.seed), options.longest_s)
        await self.time_recovery("no fault")
        faults = schedule(faults_named(options.only), random.Random(options.seed))
        for count, fault in enumerate(faults):
            if count >= options.faults and history.trips >= options.trips:
                break
            if options.faults:
                await self.inflict(count + 1, fault, saboteur)
            if count % CHECK_EVERY == CHECK_EVERY - 1:
                self.broken += await self.cluster.broken_invariants()
            if count % 10 == 9 or not options.faults:
                await self.time_recovery("no fault")

    async def inflict(self, number: int, fault: Fault, saboteur: Saboteur) -> None:
        name = kind_of(fault)
        async for victim in fault(saboteur):
            seconds = await self.time_recovery(name)
            trips = self.world.history.trips
            progress(f"{number}. {name} ({victim}): well in {seconds:.1f} s; {trips:,} trips")
        if dead := [name for name in COPIES if not self.cluster.is_running(name)]:
            raise Stuck(f"{', '.join(dead)} died unbidden")

    async def time_recovery(self, name: str) -> float:
        self.world.recovery.begin()
        seconds = await self.world.recovery.seconds()
        self.recoveries[name].append(seconds)
        return seconds

    async def wind_down(self) -> None:
        self.broken += await self.cluster.broken_invariants()
        await self.workload.finish(self.cluster)
        # The phones now send nothing, so only a push can tell the witnesses that their rides end.
        self.stale = await lasting(self.workload.stale_phones)
        await self.workload.dismiss_witnesses()
        self.stale += await lasting(self.workload.stale_phones)
        self.ghosts = await lasting(self.workload.ghosts)
        self.workload.switch_phones_off()

    def judge(self) -> bool:
        evidence = Evidence(self.world.history, self.cluster)
        verdicts = {
            "The service recovered from every fault, and every search and trip ended": self.stuck,
            "`flagfall check` passed, under load and at rest": self.broken,
            "Redis came to agree with PostgreSQL, with each driver in it once": self.ghosts,
            "The work that was last pushed to each phone came to be the truth": self.stale,
            **{str(check.__doc__): list(check(evidence)) for check in CHECKS},
        }
        print_work(evidence)
        print_recoveries(self.recoveries)
        print_verdicts(verdicts)
        return not any(verdicts.values())
