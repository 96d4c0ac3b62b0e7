"""Prepared requests, sent by the load generator, and their replies."""

import json
import tempfile
from typing import Any, Iterable, NamedTuple

from .target import BenchError, Load, Target


class Call(NamedTuple):
    method: str
    path: str
    role: str
    caller: str
    body: object = None

    def line(self) -> str:
        words = [self.method, self.path, self.role, self.caller]
        return " ".join(words if self.body is None else [*words, json.dumps(self.body)]) + "\n"


class Reply(NamedTuple):
    status: int
    text: str

    @property
    def code(self) -> str:
        """Of a 409."""
        return str(json.loads(self.text)["code"]) if self.status == 409 else ""


def send(target: Target, daemon: str, calls: Iterable[Call], url: str = "", **options: Any) -> Load:
    with tempfile.NamedTemporaryFile("w", prefix="flagfall-calls-") as file:
        file.writelines(call.line() for call in calls)
        file.flush()
        options = {"connections": 32, "seconds": 600, **options}
        return target.load(url or target.url(daemon), "file", file=file.name, **options)


def in_order(lines: Iterable[str], count: int) -> list[Reply]:
    replies = [Reply(0, "")] * count
    for line in lines:
        number, status, text = line.split(" ", 2)
        replies[int(number)] = Reply(int(status), text.strip())
    return replies


def exchange(
    target: Target, daemon: str, calls: list[Call], **options: Any
) -> tuple[Load, list[Reply]]:
    """The replies are in the order of the calls. A call that got none has the status 0."""
    with tempfile.NamedTemporaryFile("r", prefix="flagfall-replies-", errors="replace") as file:
        load = send(target, daemon, calls, replies=file.name, **options)
        return load, in_order(file, len(calls))


def bodies(calls: list[Call], replies: list[Reply]) -> list[Any]:
    """Of calls that the benchmark cannot do without."""
    for call, reply in zip(calls, replies):
        if reply.status // 100 != 2:
            raise BenchError(f"{call.method} {call.path}: {reply.status} {reply.text}")
    return [json.loads(reply.text or "null") for reply in replies]


def fetch(target: Target, daemon: str, calls: list[Call]) -> list[Any]:
    """For preparing and judging, so a call that is shed is sent again, more gently."""
    replies = [Reply(503, "")] * len(calls)
    for connections in (32, 8, 2, 1):
        if shed := [number for number, reply in enumerate(replies) if reply.status == 503]:
            again = exchange(target, daemon, [calls[n] for n in shed], connections=connections)[1]
            for number, reply in zip(shed, again):
                replies[number] = reply
    return bodies(calls, replies)
