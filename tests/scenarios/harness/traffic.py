"""Calls that go on in the background while a test does its harm."""
import concurrent.futures
import contextlib
import threading

from .waiting import eventually


@contextlib.contextmanager
def repeating(*calls):
    """Makes each call over and over, from before the block begins until after it ends. Gives the
    list of their results. Whatever one of them raises is raised at the end."""
    results, stop = [], threading.Event()

    def repeat(call):
        while not stop.wait(0.02):
            results.append(call())

    def await_more():
        wanted = len(results) + 2 * len(calls)
        eventually(lambda: len(results) >= wanted or any(run.done() for run in runs), 30)

    with concurrent.futures.ThreadPoolExecutor(len(calls)) as pool:
        runs = [pool.submit(repeat, call) for call in calls]
        try:
            await_more()
            yield results
            await_more()
        finally:
            stop.set()
    for run in runs:
        run.result()
