"""A driver's phone, which holds a link on the driver port and opens another whenever it ends."""

import asyncio
import json
import time
from typing import Optional

from websockets.client import WebSocketClientProtocol, connect
from websockets.exceptions import ConnectionClosed, InvalidHandshake, InvalidStatusCode

from .history import Attempt, Json
from .person import PATIENCE_S, Person

ROUTE = "/v1/drivers/me/link"
PAUSE_FIRST_S, PAUSE_MAX_S = 0.1, 0.8
GOING_AWAY = 1001


def work_of(told: Json) -> Json:
    """What a message on the link and GET /v1/drivers/me must agree on."""
    return {name: told.get(name, []) for name in ("offers", "trips", "stops")}


class Phone:
    def __init__(self, owner: Person) -> None:
        self.owner, self.world = owner, owner.world
        self.work = work_of({})
        self.has_news = asyncio.Event()
        self.is_linked = asyncio.Event()
        # The rest is about the present link, whose messages are numbered from 1.
        self.socket: WebSocketClientProtocol
        self.sent_at: list[float] = []
        self.last_refused = 0
        self.awaited: dict[int, asyncio.Future[bool]] = {}

    async def stay_linked(self) -> None:
        pause_s = PAUSE_FIRST_S
        while True:
            if socket := await self.open():
                await self.listen(socket)
                pause_s = PAUSE_FIRST_S
            await self.owner.pause(pause_s)
            pause_s = min(2 * pause_s, PAUSE_MAX_S)

    async def open(self) -> Optional[WebSocketClientProtocol]:
        """The library's own timeout can swallow a cancellation, so it is not used."""
        begun_at = time.time()
        try:
            async with asyncio.timeout(PATIENCE_S):
                return await connect(
                    self.world.driver_url.replace("https", "wss") + ROUTE, ssl=self.world.tls,
                    extra_headers={"Authorization": f"Bearer {self.owner.token}"},
                    open_timeout=None, close_timeout=PATIENCE_S, ping_interval=None,
                )
        except InvalidStatusCode as refusal:
            self.note(begun_at, refusal.status_code, f"status {refusal.status_code}")
        except (OSError, InvalidHandshake):
            self.note(begun_at, 0)
        return None

    async def listen(self, socket: WebSocketClientProtocol) -> None:
        self.socket, self.sent_at, self.last_refused = socket, [], 0
        self.world.history.links += 1
        self.is_linked.set()
        try:
            while True:
                self.hear(json.loads(await socket.recv()))
        except ConnectionClosed as end:
            if end.rcvd and end.rcvd.code != GOING_AWAY and end.rcvd.reason != "replaced":
                self.world.history.wrong_replies.append(f"{self.owner.name}'s link: {end}")
        finally:
            self.hang_up()
            for answer in self.awaited.values():
                if not answer.done():
                    answer.set_result(False)

    def hang_up(self) -> None:
        """With no close frame, as when the network goes."""
        self.is_linked.clear()
        if not self.socket.transport.is_closing():
            self.socket.transport.abort()

    def hear(self, message: Json) -> None:
        number = message.get("message", 0)
        if "offers" in message:
            self.take_work(work_of(message), "in an answer" if number else "pushed")
        else:
            self.last_refused = number
            self.note(self.sent_at[number - 1], message["status"], message["code"])
        if (answer := self.awaited.get(number)) and not answer.done():
            answer.set_result(self.last_refused < number - 1)

    def take_work(self, work: Json, how: str) -> None:
        known = {offer["id"] for offer in self.work["offers"]}
        self.world.history.offers.update(how for each in work["offers"] if each["id"] not in known)
        if work != self.work:
            self.work = work
            self.has_news.set()

    def note(self, sent_at: float, status: int, code: str = "") -> None:
        self.owner.note(f"GET {ROUTE}", Attempt(sent_at, time.time(), status, code), hangs_up=False)

    async def send(self, *texts: str) -> None:
        """Whatever is sent while there is no link is lost."""
        if not self.is_linked.is_set():
            return
        socket = self.socket
        self.sent_at += [time.time()] * len(texts)
        try:
            for text in texts:
                await socket.send(text)
        except ConnectionClosed:
            pass  # listen() hears of it too

    async def deliver(self, fix: Json) -> bool:
        """Sends a fix and `sync`. Whether the fix was taken, and `work` is then the present one."""
        while not self.is_linked.is_set():
            await self.is_linked.wait()
        sent_at, socket, number = time.time(), self.socket, len(self.sent_at) + 2
        answer = self.awaited[number] = asyncio.get_running_loop().create_future()
        timer = asyncio.get_running_loop().call_later(PATIENCE_S, self.hang_up)
        await self.send(json.dumps(fix), "sync")
        is_taken: bool = await answer
        timer.cancel()
        del self.awaited[number]
        if is_taken or not socket.open:
            self.note(sent_at, 200 if is_taken else 0)
        return is_taken

    async def await_news(self, within_s: float) -> None:
        timer = asyncio.get_running_loop().call_later(within_s, self.has_news.set)
        await self.has_news.wait()
        timer.cancel()
        self.has_news.clear()
