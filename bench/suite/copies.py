"""Copies of geo-svc in place of a private stack's own, which can be stopped and started."""

import contextlib
import os
import signal
from dataclasses import dataclass, field
from typing import Iterator

from .processes import stat_fields
from .target import Target, environment_of, is_ready, port_of, wait_for


@dataclass
class Copy:
    target: Target
    env: dict[str, str]
    port: int
    pid: int = 0
    running: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def start(self) -> None:
        command = [str(self.target.programs / "geo-svc"), f"--port={self.port}"]
        self.pid = self.running.enter_context(self.target.serving(command, self.port, self.env))

    def stop(self) -> None:
        """Sends SIGTERM, and waits for its end."""
        self.running.close()

    def kill(self) -> None:
        os.kill(self.pid, signal.SIGKILL)

    def metrics(self) -> dict[str, float]:
        return self.target.metrics_at(self.url)


def retire_geo(target: Target) -> dict[str, str]:
    """Stops the stack's own geo-svc, and gives its settings."""
    pid = target.pid("geo-svc")
    env = environment_of(pid)
    os.kill(pid, signal.SIGTERM)
    wait_for("geo-svc to stop", lambda: stat_fields(pid)[:1] in ([], ["Z"]))
    return env


@contextlib.contextmanager
def geo_copies(target: Target, count: int, env: dict[str, str]) -> Iterator[list[Copy]]:
    """The first is where the other daemons look for geo-svc."""
    copies: list[Copy] = []
    with contextlib.ExitStack() as stack:
        for _ in range(count):
            port = target.spare_port() if copies else port_of(target.url("geo"))
            copies.append(Copy(target, env, port))
            stack.callback(copies[-1].stop)
            copies[-1].start()
        wait_for("geo-svc", lambda: all(is_ready(copy.url) for copy in copies))
        yield copies
