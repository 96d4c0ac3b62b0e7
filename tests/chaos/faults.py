"""The faults. Each yields at the moment from which recovery is timed, and afterwards mends
whatever the service was meant to do without."""

import asyncio
import dataclasses
import random
import signal
from typing import AsyncIterator, Callable, Iterator

from suite.daemons import DAEMONS
from suite.processes import family_stopped, send_signal

from .cluster import COPIES, REDISES, Cluster, until


@dataclasses.dataclass
class Saboteur:
    cluster: Cluster
    random: random.Random
    longest_s: float

    async def hold(self) -> None:
        """Mostly briefly, and sometimes past the product's timeouts."""
        await asyncio.sleep(self.longest_s * max(0.05, self.random.random() ** 3))

    async def redis_primaries(self) -> list[str]:
        await until("Redis to have its replicas", self.cluster.redis_primaries)
        return await asyncio.to_thread(self.cluster.redis_primaries) or await self.redis_primaries()

    async def redis_primary(self) -> str:
        return (await self.redis_primaries())[self.random.randrange(3)]


async def kill_copy(saboteur: Saboteur) -> AsyncIterator[str]:
    name = saboteur.random.choice(COPIES)
    await saboteur.cluster.kill(name)
    yield name
    await saboteur.cluster.start(name)


async def kill_both_copies(saboteur: Saboteur) -> AsyncIterator[str]:
    daemon = saboteur.random.choice(DAEMONS)
    names = (daemon, f"{daemon}-2")
    await asyncio.gather(*map(saboteur.cluster.kill, names))
    await saboteur.hold()
    starting = asyncio.gather(*map(saboteur.cluster.start, names))
    yield daemon
    await starting


async def restart_geo_copies(saboteur: Saboteur) -> AsyncIterator[str]:
    """As an upgrade does. Each copy in turn sheds its phones to the other."""
    for name in ("geo-svc", "geo-svc-2"):
        await saboteur.cluster.kill(name, signal.SIGTERM)
        await saboteur.cluster.start(name)
    yield "in turn"


async def freeze(saboteur: Saboteur, name: str) -> str:
    with saboteur.cluster.frozen(name):
        await saboteur.hold()
    return name


async def freeze_copy(saboteur: Saboteur) -> AsyncIterator[str]:
    yield await freeze(saboteur, saboteur.random.choice(COPIES))


async def empty_redis(saboteur: Saboteur) -> AsyncIterator[str]:
    names = saboteur.random.sample(await saboteur.redis_primaries(), saboteur.random.randint(1, 3))
    for name in names:
        saboteur.cluster.redis(name, "FLUSHALL")
    yield ", ".join(names)


async def kill_redis_primary(saboteur: Saboteur) -> AsyncIterator[str]:
    name = await saboteur.redis_primary()
    await saboteur.cluster.kill(name)
    yield name
    await saboteur.cluster.up()


async def freeze_redis_primary(saboteur: Saboteur) -> AsyncIterator[str]:
    yield await freeze(saboteur, await saboteur.redis_primary())


async def break_redis_connections(saboteur: Saboteur) -> AsyncIterator[str]:
    for name in REDISES:
        for kind in ("normal", "pubsub"):
            saboteur.cluster.redis(name, "CLIENT", "KILL", "TYPE", kind)
    yield "all"


async def promote_standby(saboteur: Saboteur) -> AsyncIterator[str]:
    """The primary has stopped sending to it before it crashes, so there is something to lose."""
    primary, standby = saboteur.cluster.postgres_names()
    senders = [pid for pid, in saboteur.cluster.sql("SELECT pid FROM pg_stat_replication")]
    with family_stopped(senders[0]):
        await asyncio.sleep(0.3)
        send_signal([saboteur.cluster.pid(primary), *senders], signal.SIGQUIT)
    promoting = asyncio.create_task(saboteur.cluster.deploy("promote"))
    yield standby
    await promoting
    await saboteur.cluster.up()


async def freeze_postgres(saboteur: Saboteur) -> AsyncIterator[str]:
    yield await freeze(saboteur, saboteur.random.choice(saboteur.cluster.postgres_names()))


async def cut_link(saboteur: Saboteur) -> AsyncIterator[str]:
    link = saboteur.random.choice(saboteur.cluster.links)
    with link.cut():
        await saboteur.hold()
    yield link.name


async def lose_replies(saboteur: Saboteur) -> AsyncIterator[str]:
    link = saboteur.random.choice(saboteur.cluster.links)
    with link.losing_replies():
        await saboteur.hold()
    yield link.name


Fault = Callable[[Saboteur], AsyncIterator[str]]
WEIGHTS: dict[Fault, int] = {
    kill_copy: 6,
    kill_both_copies: 3,
    restart_geo_copies: 2,
    freeze_copy: 5,
    empty_redis: 5,
    kill_redis_primary: 2,
    freeze_redis_primary: 2,
    break_redis_connections: 2,
    promote_standby: 1,
    freeze_postgres: 2,
    cut_link: 4,
    lose_replies: 4,
}


def kind_of(fault: Fault) -> str:
    return fault.__name__.replace("_", " ")


def faults_named(kind: str | None) -> list[Fault]:
    """All of them, if no kind is given."""
    return [fault for fault in WEIGHTS if kind in (None, kind_of(fault))]


def schedule(faults: list[Fault], chooser: random.Random) -> Iterator[Fault]:
    """One of each kind, and then shuffled packs in which each is as common as its weight."""
    pack = faults
    while True:
        yield from chooser.sample(pack, len(pack))
        pack = [fault for fault in faults for _ in range(WEIGHTS[fault])]
