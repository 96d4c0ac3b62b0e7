"""The stack under load: a private one that lasts for one benchmark, or the tester's own."""

import contextlib
import itertools
import json
import os
import pathlib
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.parse
import urllib.request
from dataclasses import dataclass
from typing import Any, Callable, Iterator, Optional

from .daemons import DAEMONS

ROOT = pathlib.Path(__file__).resolve().parents[2]
STARTED = time.monotonic()
STACK_PROGRAMS = ("flagfall", *DAEMONS)
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class BenchError(Exception):
    """Why a benchmark cannot go on."""


def progress(message: str) -> None:
    print(f"[{time.monotonic() - STARTED:4.0f}s] {message}", file=sys.stderr, flush=True)


def wait_for(
    what: str, probe: Callable[[], object], within_s: float = 60, every_s: float = 0.1
) -> None:
    deadline = time.monotonic() + within_s
    while not probe():
        if time.monotonic() > deadline:
            raise BenchError(f"waited {within_s} s in vain for {what}")
        time.sleep(every_s)


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def is_ready(url: str) -> bool:
    try:
        DIRECT.open(f"{url}/readyz", timeout=5).close()
    except OSError:
        return False
    return True


def port_of(url: str) -> int:
    return int(url.rpartition(":")[2])


def flags_of(**options: object) -> list[str]:
    return [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in options.items()
        if value is not False
    ]


@dataclass
class Load:
    """One run of the load generator."""

    sent: int
    succeeded: int
    seconds: float
    statuses: dict[str, int]
    latency_ms: dict[str, float]
    refusal_latency_ms: dict[str, float]
    cpu_s: list[float]

    @property
    def rate(self) -> float:
        return self.succeeded / self.seconds

    @property
    def all_succeeded(self) -> bool:
        return self.succeeded == self.sent

    def cpu_us(self, watched: int) -> float:
        return self.cpu_s[watched] / self.succeeded * 1e6


class Target:
    """Without a state folder, it is the tester's stack, and only its public address is known."""

    def __init__(
        self, env: dict[str, str], state: Optional[pathlib.Path], programs: pathlib.Path
    ) -> None:
        self.env, self.state, self.programs = env, state, programs
        self.token = self.mint("operator", "bench")

    def mint(self, role: str, name: str) -> str:
        return self.run("flagfall", "token", "--role", role, "--sub", name).strip()

    def url(self, daemon: str = "") -> str:
        """A daemon's own address where it is known, since the targets are the daemons'."""
        return self.env[
            f"FLAGFALL_{daemon.upper()}_URL" if daemon and self.state else "FLAGFALL_URL"
        ]

    def pid(self, name: str) -> int:
        assert self.state
        return int((self.state / f"{name}.pid").read_text())

    def run(self, program: str, *arguments: object) -> str:
        done = subprocess.run(
            [self.programs / program, *map(str, arguments)],
            env=self.env,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise BenchError((done.stderr or done.stdout).strip())
        return done.stdout

    def load(
        self, url: str, workload: str, watch: Optional[list[int]] = None, **options: object
    ) -> Load:
        flags = flags_of(**options)
        pids = ",".join(map(str, watch or []))
        load = Load(
            **json.loads(
                self.run(
                    "load", f"--url={url}", f"--workload={workload}", f"--watch={pids}", *flags
                )
            )
        )
        if not load.succeeded and "replies" not in options:
            raise BenchError(f"no request succeeded; the statuses were {load.statuses}")
        return load

    def call(
        self, method: str, path: str, body: object = None, token: str = "", /, **query: object
    ) -> Any:
        """As an operator, unless a token is given."""
        request = urllib.request.Request(
            f"{self.url()}{path}?{urllib.parse.urlencode(query)}".removesuffix("?"),
            method=method,
            data=None if body is None else json.dumps(body).encode(),
            headers={"Authorization": f"Bearer {token or self.token}"},
        )
        try:
            with DIRECT.open(request, timeout=30) as reply:
                return json.loads(reply.read() or "null")
        except urllib.error.HTTPError as error:
            raise BenchError(f"{method} {path}: {error.read().decode(errors='replace')}") from error
        except OSError as error:
            raise BenchError(f"no reply from {self.url()}: {error}") from error

    def listed(self, path: str, **query: Any) -> Iterator[Any]:
        """Every page of a list, as an operator."""
        while True:
            page = self.call("GET", path, limit=500, **query)
            yield from page[path.rpartition("/")[2]]
            if page["next"] is None:
                return
            query["after"] = page["next"]

    def metrics(self, daemon: str) -> dict[str, float]:
        """Of a private stack's daemon."""
        return self.metrics_at(self.url(daemon))

    @staticmethod
    def metrics_at(url: str) -> dict[str, float]:
        with DIRECT.open(f"{url}/metrics", timeout=30) as reply:
            lines = (line.rpartition(" ") for line in reply.read().decode().splitlines())
        return {name: float(value) for name, _, value in lines if name.startswith("flagfall_")}

    @contextlib.contextmanager
    def beside(self, program: str, **env: str) -> Iterator[tuple[str, int]]:
        """Runs one more server beside a private stack. Gives its address and process id."""
        port = self.spare_port()
        command = [str(self.programs / program), f"--port={port}"]
        with self.serving(command, port, env) as pid:
            yield f"http://127.0.0.1:{port}", pid

    def spare_port(self) -> int:
        """One of the stack's own twenty, while they last."""
        first = port_of(self.url())
        ports = itertools.chain(range(first + 19, first, -1), range(first + 20, 65536))
        return next(port for port in ports if not is_listening(port))

    @contextlib.contextmanager
    def serving(
        self, command: list[str], port: int, env: dict[str, str]
    ) -> Iterator[int]:
        """Gives the server's process id, once it listens."""
        name = pathlib.Path(command[0]).name
        with open(f"{self.state}/{name}.log", "a") as log:
            # As the stack's own are, since Linux shares out the CPU by session.
            server = subprocess.Popen(
                command, env={**self.env, **env}, stderr=log, start_new_session=True
            )
        with server:
            try:
                wait_for(name, lambda: server.poll() is not None or is_listening(port))
                if server.returncode is not None:
                    raise BenchError(pathlib.Path(log.name).read_text()[-500:])
                yield server.pid
            finally:
                server.terminate()


def free_ports(first: int) -> int:
    """The first of twenty."""
    return next(
        port
        for port in range(first, 65516, 20)
        if not any(map(is_listening, range(port, port + 20)))
    )


def environment_of(pid: int) -> dict[str, str]:
    variables = pathlib.Path(f"/proc/{pid}/environ").read_text()
    return dict(variable.partition("=")[::2] for variable in variables.split("\0") if variable)


def geo_login(state: pathlib.Path) -> dict[str, str]:
    """For the baseline that runs geo-svc's script, and so should run it as the same Redis user."""
    env = environment_of(int((state / "geo-svc.pid").read_text()))
    url = urllib.parse.urlsplit(env["FLAGFALL_REDIS_URL"])
    return {"FLAGFALL_GEO_USER": str(url.username), "FLAGFALL_GEO_PASSWORD": str(url.password)}


@contextlib.contextmanager
def private_stack(programs: pathlib.Path, first_port: int, **settings: str) -> Iterator[Target]:
    if missing := [name for name in STACK_PROGRAMS if not (programs / name).is_file()]:
        raise BenchError(f"{programs} lacks {', '.join(missing)}, which a private stack needs")
    with tempfile.TemporaryDirectory(prefix="flagfall-bench-") as folder:
        state = pathlib.Path(folder)
        env = {
            name: value for name, value in os.environ.items() if not name.startswith("FLAGFALL_")
        }
        try:
            progress("Starting a private stack")
            subprocess.run(
                [
                    ROOT / "deploy/up",
                    "--state",
                    state,
                    f"--port={free_ports(first_port)}",
                    "--bin",
                    programs,
                    "--empty",
                    "--detach",
                ],
                env={**env, **settings},
                stdout=subprocess.DEVNULL,
                check=True,
            )
            env.update(
                line.partition("=")[::2] for line in (state / "env").read_text().splitlines()
            )
            redis = urllib.parse.urlsplit(env["FLAGFALL_REDIS_URL"])
            env.update(
                FLAGFALL_REDIS_PORT=str(redis.port), FLAGFALL_REDIS_PASSWORD=str(redis.password)
            )
            env.update(geo_login(state), SSL_CERT_FILE=str(state / "driver.crt"))
            yield Target(env, state, programs)
        finally:
            subprocess.run([ROOT / "deploy/down", "--state", state], stdout=subprocess.DEVNULL)


def private_only(url: Optional[str]) -> str:
    """The obstacle of a benchmark that cannot run on the tester's stack."""
    return "it needs a private stack" if url else ""


def open_target(
    url: Optional[str], programs: pathlib.Path, first_port: int, **settings: str
) -> contextlib.AbstractContextManager[Target]:
    if url:
        return contextlib.nullcontext(
            Target({**os.environ, "FLAGFALL_URL": url.rstrip("/")}, None, programs)
        )
    return private_stack(programs, first_port, **settings)
