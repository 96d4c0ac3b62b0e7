"""An app that retries as the API guide says, on a phone that sometimes hangs up."""

import asyncio
import dataclasses
import itertools
import json
import random
import ssl
import time
from typing import Optional

import jwt

from .history import Attempt, History, Json, Write
from .recovery import Recovery
from .wire import Wire

PATIENCE_S = 2
HANG_UP_SHARE = REPEAT_SHARE = 0.02
KEPT = ("id", "version", "status", "driver_id", "sale_id", "auction_id", "number", "bidder_id",
        "quantity", "amount", "order_id")
# Whatever breaks, a correct app is refused only for what others have done meanwhile.
EXPECTED_REFUSALS = (404, 409, 429, 503)


@dataclasses.dataclass
class World:
    seed: int
    secret: str
    wire: Wire
    driver_url: str
    tls: ssl.SSLContext
    history: History = dataclasses.field(default_factory=History)
    recovery: Recovery = dataclasses.field(default_factory=Recovery)
    is_closing: bool = False


class Person:
    def __init__(self, world: World, role: str, name: str) -> None:
        self.world, self.name = world, name
        self.random = random.Random(f"{world.seed} {name}")
        self.keys = (f"{name}.{number}" for number in itertools.count())
        claims = {"sub": name, "role": role, "exp": int(time.time()) + 7 * 86400}
        self.token = jwt.encode(claims, world.secret)
        self.headers = f"Host: chaos\r\nAuthorization: Bearer {self.token}\r\n"

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    async def pause(self, mean_s: float) -> None:
        await asyncio.sleep(self.random.uniform(0.5, 1.5) * mean_s)

    async def attempt(
        self, line: str, body: Optional[Json] = None, headers: str = "", hangs_up: bool = False
    ) -> tuple[Attempt, Json]:
        text = "" if body is None else json.dumps(body)
        request = f"{line} HTTP/1.1\r\n{self.headers}{headers}Content-Length: {len(text)}\r\n\r\n"
        sent_at, patience_s = time.time(), self.random.uniform(0, 0.004) if hangs_up else PATIENCE_S
        status, content = await self.world.wire.exchange((request + text).encode(), patience_s)
        reply = json.loads(content or "{}")
        attempt = Attempt(sent_at, time.time(), status, reply["code"] if status >= 400 else "")
        self.note(line, attempt, hangs_up)
        return attempt, reply

    def note(self, line: str, attempt: Attempt, hangs_up: bool) -> None:
        history = self.world.history
        history.attempts[attempt.outcome] += 1
        if hangs_up and not attempt.status:
            history.hang_ups += 1
        elif not attempt.is_answer:
            self.world.recovery.note_trouble(attempt.sent_at)
        if attempt.status >= 400 and attempt.status not in EXPECTED_REFUSALS:
            history.wrong_replies.append(f"{line} by {self.name} got {attempt.code}")

    async def ask(self, line: str, body: Optional[Json] = None) -> Json:
        """For a call that needs no key. Tries until it is answered; empty if that is a refusal."""
        while True:
            attempt, reply = await self.attempt(line, body)
            if attempt.is_answer:
                return reply if attempt.outcome == "ok" else {}
            await self.pause(0.2)

    async def write(self, path: str, effect: str, body: Json, headers: str = "") -> Json:
        """Tries until it is answered; empty if that is a refusal. What has certainly failed is
        tried under a new key, so that no retry can hide that it was applied after all."""
        while True:
            write = Write(next(self.keys), effect)
            self.world.history.writes.append(write)
            keyed = f"{headers}Idempotency-Key: {write.key}\r\n"
            reply = await self.resolve(write, path, body, keyed)
            if write.outcome == "ok":
                write.reply = {name: reply[name] for name in KEPT if name in reply}
                if self.chance(REPEAT_SHARE):
                    await self.repeat(write, path, body, keyed, reply)
                return reply
            if write.attempts[-1].is_answer:
                return {}
            await self.pause(0.2)

    async def resolve(self, write: Write, path: str, body: Json, headers: str) -> Json:
        while True:
            hangs_up = self.chance(HANG_UP_SHARE)
            attempt, reply = await self.attempt(f"POST {path}", body, headers, hangs_up)
            write.attempts.append(attempt)
            if attempt.is_answer or write.outcome == "failed":
                return reply
            await self.pause(0 if hangs_up else 0.2)

    async def repeat(self, write: Write, path: str, body: Json, headers: str, first: Json) -> None:
        again = await self.resolve(write, path, body, headers)
        if again != first:
            self.world.history.wrong_replies.append(f"{write.key} got {first}, and then {again}")

    async def act(self, trip_id: str, action: str, **body: object) -> Json:
        effect = f"{action} {trip_id} {self.name}"
        return await self.write(f"/v1/trips/{trip_id}/{action}", effect, body)
