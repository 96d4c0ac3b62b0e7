"""The table of daemons, deploy/daemons.txt, for the benchmarks and the tests."""

import pathlib
from typing import NamedTuple, Optional

PATH = pathlib.Path(__file__).resolve().parents[2] / "deploy/daemons.txt"
DEFAULT_STACK_PORT = 8080


class Daemon(NamedTuple):
    name: str
    role: str
    schema: Optional[str]
    port_offsets: tuple[int, int]  # of its two copies, from the --port of deploy/up


def read_row(line: str) -> Daemon:
    name, port, second, _, schema, *_ = line.split()
    offsets = int(port) - DEFAULT_STACK_PORT, int(second) - DEFAULT_STACK_PORT
    return Daemon(f"{name}-svc", f"flagfall_{name}", None if schema == "-" else schema, offsets)


TABLE = [read_row(line) for line in PATH.read_text().splitlines() if line and line[0] != "#"]
# In the order in which they start: each comes after those that it calls.
DAEMONS = tuple(row.name for row in TABLE)
