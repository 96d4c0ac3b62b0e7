"""Waiting for a condition, never for a fixed time."""
import concurrent.futures
import threading
import time


def eventually(probe, within_s=15):
    """The first true value that the probe gives. Only a probe begun after the time can fail. The
    pauses grow, so that a long wait leaves the cores to what it waits for."""
    began = time.monotonic()
    while True:
        waited_s = time.monotonic() - began
        value = probe()
        if value:
            return value
        assert waited_s < within_s, f"still {value!r} after {within_s} s"
        time.sleep(min(0.05 + waited_s / 10, 0.3))


def await_next_millisecond():
    """Of two fixes in one millisecond, either side of a border, the later one may lose."""
    time.sleep(0.001)


def at_once(calls):
    """Each call's result, all of them having been let go at the same moment."""
    barrier = threading.Barrier(len(calls))

    def run(call):
        barrier.wait()
        return call()

    with concurrent.futures.ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))
