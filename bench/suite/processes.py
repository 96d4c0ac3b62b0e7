"""What a private stack's processes use, and a way to stall them."""

import contextlib
import os
import pathlib
import re
import signal
import time
from typing import Iterator


def stat_fields(pid: int) -> list[str]:
    """Those after the name, so the state is first. None for a process that has gone."""
    try:
        return pathlib.Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return []


def children(parent: int) -> list[int]:
    pids = (int(name) for name in os.listdir("/proc") if name.isdecimal())
    return [pid for pid in pids if stat_fields(pid)[1:2] == [str(parent)]]


def own_cpu_s(pid: int) -> float:
    """To the nanosecond, from the clock that clock_getcpuclockid() would name on Linux."""
    try:
        return time.clock_gettime(~pid << 3 | 2)
    except OSError:
        return 0


def family_cpu_s(parent: int) -> float:
    """Of a process and its children, living or ended."""
    living = [parent, *children(parent)]
    ended_ticks = sum(int(field) for pid in living for field in stat_fields(pid)[13:15])
    return sum(map(own_cpu_s, living)) + ended_ticks / os.sysconf("SC_CLK_TCK")


def family_memory_mb(parent: int) -> float:
    """Resident and private, so without PostgreSQL's shared buffers."""
    total_kb = 0
    for pid in [parent, *children(parent)]:
        with contextlib.suppress(OSError):
            status = pathlib.Path(f"/proc/{pid}/status").read_text()
            total_kb += sum(map(int, re.findall(r"RssAnon:\s+(\d+)", status)))
    return total_kb * 1024 / 1e6


def family_descriptors(parent: int) -> int:
    total = 0
    for pid in [parent, *children(parent)]:
        with contextlib.suppress(OSError):
            total += len(os.listdir(f"/proc/{pid}/fd"))
    return total


def status_mb(pid: int, field: str) -> float:
    status = pathlib.Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(rf"{field}:\s+(\d+)", status)[0]) * 1024 / 1e6


def resident_mb(pid: int) -> float:
    return status_mb(pid, "VmRSS")


def peak_memory_mb(pid: int) -> float:
    return status_mb(pid, "VmHWM")


def send_signal(pids: list[int], number: signal.Signals) -> None:
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


@contextlib.contextmanager
def family_stopped(parent: int) -> Iterator[None]:
    """The parent stops first and resumes last, so it neither starts nor reaps a child between."""
    try:
        send_signal([parent], signal.SIGSTOP)
        send_signal(children(parent), signal.SIGSTOP)
        yield
    finally:
        send_signal([*children(parent), parent], signal.SIGCONT)
