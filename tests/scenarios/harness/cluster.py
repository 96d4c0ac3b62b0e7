"""A stack from deploy/up --cluster. Each process has a name, which kill(), frozen() and log()
take: redis and redis-2 to redis-6, postgres and postgres-2, geo-svc and geo-svc-2, and so on."""
import contextlib
import subprocess
import urllib.parse
import uuid

import redis
import redis.crc

from .contract import ROOT
from .geo import city_at
from .stack import DAEMONS, Stack
from .waiting import eventually

NODES = {"redis": "127.0.0.1", **{f"redis-{n}": f"127.0.0.{n}" for n in range(2, 7)}}
NAMES = {host: name for name, host in NODES.items()}


def slot_of(tag):
    """Of the keys under a hash tag, which is a city's id or a driver's."""
    return redis.crc.key_slot(tag.encode())


class Cluster(Stack):
    options = ("--cluster",)
    daemons = DAEMONS + tuple(f"{daemon}-2" for daemon in DAEMONS)
    databases = ("postgres", "postgres-2")
    caches = tuple(NODES)

    def url(self, daemon=None):
        """nginx's address, or one copy's own."""
        if not daemon:
            return super().url()
        return super().url(daemon.removesuffix("-2")).split(",")[daemon.endswith("-2")]

    def redis(self, name="redis"):
        """That node alone, as the administrator."""
        address = urllib.parse.urlsplit(self.env["FLAGFALL_REDIS_URL"].partition(",")[0])
        return redis.Redis(NODES[name], address.port, password=address.password, socket_timeout=5)

    def live_nodes(self):
        return [name for name in NODES if self.lives(name)]

    def slot_ranges(self):
        """(first slot, last slot, the primary's name), as the first node that answers has it."""
        for name in self.live_nodes():
            with contextlib.suppress(redis.ConnectionError, redis.TimeoutError):
                ranges = self.redis(name).execute_command("CLUSTER", "SLOTS")
                return [(first, last, NAMES[primary[0].decode()])
                        for first, last, primary, *_ in ranges]
        raise AssertionError("no node of Redis answers")

    def shards(self):
        """The names of Redis's primaries."""
        return sorted({name for _, _, name in self.slot_ranges()})

    def shard_of(self, tag):
        slot = slot_of(tag)
        return next(name for first, last, name in self.slot_ranges() if first <= slot <= last)

    def name_on(self, shard):
        """A new id, for a city or a driver, whose keys belong to that shard."""
        names = iter(lambda: f"on-{uuid.uuid4().hex[:12]}", None)
        return next(name for name in names if self.shard_of(name) == shard)

    def await_city(self, point, name):
        copies = [self.operator.via(self.url(copy)) for copy in ("geo-svc", "geo-svc-2")]
        eventually(lambda: all(city_at(copy, point) == name for copy in copies))

    def new_town(self, shard=None, **dispatch):
        """The centre of a city that both copies of geo-svc have heard of."""
        name = self.name_on(shard or self.shards()[0])
        town = self.operator.new_town(name=name, **dispatch)
        self.await_city(town, name)
        return town

    def replica_of(self, shard):
        return NAMES[eventually(lambda: self.redis(shard).info("replication").get("slave0"))["ip"]]

    def fail_over(self, shard):
        """Kills a primary of Redis, and returns its replica's name once that has taken over. up()
        brings the old one back as a replica."""
        replica = self.replica_of(shard)
        self.kill(shard)
        eventually(lambda: replica in self.shards(), 30)
        return replica

    def primary(self):
        """The name of PostgreSQL's."""
        record = self.state / "primary"
        return record.read_text().strip() if record.exists() else "postgres"

    def standby(self):
        return next(name for name in self.databases if name != self.primary())

    def promote(self):
        """Ends the primary as a crash would, and promotes the standby. up() makes a new one."""
        subprocess.run([ROOT / "deploy/promote", "--state", self.state], env=self.environment(),
                       check=True)
