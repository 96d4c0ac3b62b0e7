"""A rush on two copies of market-svc, during which one is killed and Redis is emptied."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from typing import Iterable, Iterator

import redis

from .calls import Call, Reply, exchange, in_order, send
from .results import Result
from .target import Target, environment_of, is_ready, progress, wait_for

LABEL = "Two copies, one killed: "
CONNECTIONS = 128


def with_mishaps(target: Target, victim: int, lines: Iterable[str], count: int) -> Iterator[str]:
    for number, line in enumerate(lines):
        if number == count // 6:
            os.kill(victim, signal.SIGKILL)
        if number == count // 3:
            redis.Redis.from_url(target.env["FLAGFALL_REDIS_URL"]).flushall()
        yield line


def first_replies(target: Target, calls: list[Call], url: str, victim: int) -> list[Reply]:
    """They come through a pipe, so the generator cannot get far ahead of the mishaps."""
    reading, writing = os.pipe()
    options = {"replies": f"/proc/{os.getpid()}/fd/{writing}", "connections": CONNECTIONS}
    with ThreadPoolExecutor() as pool, open(reading, errors="replace") as lines:
        sending = pool.submit(send, target, "market", calls, url, keyed=True, **options)
        sending.add_done_callback(lambda _: os.close(writing))
        replies = in_order(with_mishaps(target, victim, lines, len(calls)), len(calls))
        sending.result()
    return replies


def undecided(replies: list[Reply]) -> list[int]:
    return [number for number, reply in enumerate(replies) if reply.status in (0, 503)]


def rush_through_mishaps(target: Target, result: Result, calls: list[Call]) -> list[Reply]:
    """Gives each call's last reply. One whose outcome is unknown is sent again under its key."""
    progress("Two copies: one is killed, and Redis is emptied")
    env = environment_of(target.pid("market-svc"))
    with target.beside("market-svc", **env) as (url, victim):
        wait_for("the second copy", lambda: is_ready(url))
        replies = first_replies(target, calls, f"{target.url('market')},{url}", victim)
    unknown = undecided(replies)
    for _ in range(3):
        if numbers := undecided(replies):
            again = exchange(target, "market", [calls[n] for n in numbers], keyed=True)[1]
            for number, reply in zip(numbers, again):
                replies[number] = reply
    result.add(f"{LABEL}requests retried under their keys", [len(unknown)], "")
    return replies
