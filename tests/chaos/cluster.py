"""A `deploy/up --cluster` stack, in which each daemon's second copy calls out through links."""

import asyncio
import contextlib
import os
import pathlib
import re
import signal
import time
import urllib.parse
from typing import Any, Callable, ContextManager

import psycopg2
import redis
from suite.daemons import DAEMONS
from suite.processes import family_stopped, stat_fields
from suite.target import ROOT, environment_of

from .relay import Link

COPIES = [*DAEMONS, *(f"{daemon}-2" for daemon in DAEMONS)]
REDISES = {"redis": "127.0.0.1", **{f"redis-{n}": f"127.0.0.{n}" for n in range(2, 7)}}
# What each second copy calls through a link that can be cut. Unless named here, it is PostgreSQL.
LINKED = {"trip-svc": ["DATABASE", "GEO"], "dispatch-svc": ["GEO", "TRIP"]}
CALLED = {f"{daemon}-2": LINKED.get(daemon, ["DATABASE"]) for daemon in DAEMONS}
WITHIN_S = 60
START = 'root=$1; . "$root/deploy/private/processes.sh"; state=$2; start "${@:3}"'


class Stuck(Exception):
    """Why the run cannot go on."""


async def until(what: str, probe: Callable[[], object]) -> None:
    """The probe may block."""
    deadline = time.time() + WITHIN_S
    while not await asyncio.to_thread(probe):
        if time.time() > deadline:
            raise Stuck(f"waited {WITHIN_S} s in vain for {what}")
        await asyncio.sleep(0.05)


async def run(*command: object, env: dict[str, str]) -> tuple[int, str]:
    process = await asyncio.create_subprocess_exec(
        *map(str, command), env=env, stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    output = await process.communicate()
    return await process.wait(), output[0].decode(errors="replace")


class Cluster:
    def __init__(self, state: pathlib.Path, port: int, programs: pathlib.Path) -> None:
        self.state, self.port, self.programs = state, port, programs
        self.env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("FLAGFALL_") and not name.lower().endswith("_proxy")
        }
        self.launches: dict[str, tuple[list[str], dict[str, str]]] = {}
        self.links: list[Link] = []

    async def deploy(self, script: str, *options: object) -> None:
        command = ROOT / "deploy" / script
        status, output = await run(command, "--state", self.state, *options, env=self.env)
        if status:
            raise Stuck(f"deploy/{script} failed:\n{output}")

    async def up(self) -> None:
        """Starts whatever is not running."""
        options = ("--port", self.port, "--bin", self.programs)
        await self.deploy("up", *options, "--cluster", "--empty", "--detach")

    async def open(self) -> None:
        await self.up()
        lines = (self.state / "env").read_text().splitlines()
        self.env.update(line.partition("=")[::2] for line in lines)
        for name in COPIES:
            command = pathlib.Path(f"/proc/{self.pid(name)}/cmdline").read_text().split("\0")[:-1]
            self.launches[name] = command, environment_of(self.pid(name))

    async def lay_links(self) -> None:
        """Restarts every copy, so each also knows the cities that there are by now."""
        for name, called in CALLED.items():
            for each in called:
                await self.add_link(name, each)
        await asyncio.gather(*(self.kill(name, signal.SIGTERM) for name in COPIES))
        await asyncio.gather(*map(self.start, COPIES))

    async def add_link(self, name: str, called: str) -> None:
        link = Link(f"{name} to {called.lower()}", f"127.0.1.{len(self.links) + 1}")
        env, variable = self.launches[name][1], f"FLAGFALL_{called}_URL"
        for port in re.findall(r"127\.0\.0\.1:(\d+)", env[variable]):
            await link.listen(int(port))
        env[variable] = env[variable].replace("127.0.0.1", link.host)
        self.links.append(link)

    async def start(self, name: str) -> None:
        """A copy of a daemon, as deploy/up would, but keeping its links."""
        command, env = self.launches[name]
        await run("bash", "-c", START, "start", ROOT, self.state, name, *command, env=env)
        ready = ("curl", "-fs", "--max-time", 2, f"http://127.0.0.1:{command[-1]}/readyz")
        deadline = time.time() + WITHIN_S
        while (await run(*ready, env=self.env))[0]:
            if not self.is_running(name) or time.time() > deadline:
                raise Stuck(f"{name} did not start")
            await asyncio.sleep(0.05)

    def pid(self, name: str) -> int:
        return int((self.state / f"{name}.pid").read_text())

    def is_running(self, name: str) -> bool:
        fields = stat_fields(self.pid(name))
        return bool(fields) and (fields[0] != "Z" or fields[17] != "1")

    async def kill(self, name: str, how: signal.Signals = signal.SIGKILL) -> None:
        os.kill(self.pid(name), how)
        await until(f"{name} to end", lambda: not self.is_running(name))

    def frozen(self, name: str) -> ContextManager[None]:
        return family_stopped(self.pid(name))

    def postgres_names(self) -> list[str]:
        """The primary's, then the standby's."""
        mark = self.state / "primary"
        is_swapped = mark.exists() and mark.read_text().strip() == "postgres-2"
        return ["postgres-2", "postgres"] if is_swapped else ["postgres", "postgres-2"]

    def sql(self, statement: str) -> list[Any]:
        with contextlib.closing(psycopg2.connect(self.env["FLAGFALL_DATABASE_URL"])) as database:
            with database, database.cursor() as cursor:
                cursor.execute(statement)
                return list(cursor) if cursor.description else []

    def redis(self, name: str, *command: str) -> Any:
        url = urllib.parse.urlsplit(self.env["FLAGFALL_REDIS_URL"])
        with redis.Redis(REDISES[name], url.port, password=url.password) as node:
            return node.execute_command(*command)

    def redis_primaries(self) -> list[str]:
        """Empty until there are three, and each has a replica that is up to date."""
        roles = {name: self.redis(name, "ROLE") for name in REDISES}
        primaries = [name for name, role in roles.items() if role[0] == b"master"]
        replicas = [role for role in roles.values() if b"connected" in role]
        return primaries if len(primaries) == len(replicas) == 3 else []

    async def broken_invariants(self) -> list[str]:
        status, output = await run(self.programs / "flagfall", "check", env=self.env)
        return [line for line in output.splitlines() if status and not line.startswith("ok")]
