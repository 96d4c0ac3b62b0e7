"""HTTP/1.1 on kept-alive loopback connections, at a small cost for each request."""

import asyncio
import re
from typing import Optional, cast

LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.IGNORECASE)
NO_REPLY = (0, b"")


class Connection(asyncio.Protocol):
    """Every reply that the workload asks for states its length."""

    def __init__(self) -> None:
        self.received = b""
        self.reply: Optional[asyncio.Future[tuple[int, bytes]]] = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self.received += data
        head, blank, body = self.received.partition(b"\r\n\r\n")
        length = LENGTH.search(head)
        if blank and len(body) >= (int(length[1]) if length else 0):
            self.received = b""
            self.settle((int(head[9:12]), body))

    def connection_lost(self, error: Optional[Exception]) -> None:
        self.settle(NO_REPLY)

    def settle(self, reply: tuple[int, bytes]) -> None:
        if self.reply and not self.reply.done():
            self.reply.set_result(reply)


class Wire:
    def __init__(self, port: int) -> None:
        self.port = port
        self.idle: list[Connection] = []

    async def connection(self) -> Connection:
        while self.idle:
            if not (kept := self.idle.pop()).transport.is_closing():
                return kept
        loop = asyncio.get_running_loop()
        return (await loop.create_connection(Connection, "127.0.0.1", self.port))[1]

    async def exchange(self, request: bytes, patience_s: float) -> tuple[int, bytes]:
        """Hangs up when its patience ends. The status is then 0."""
        loop = asyncio.get_running_loop()
        connection = await self.connection()
        connection.reply = loop.create_future()
        connection.transport.write(request)
        timer = loop.call_later(patience_s, connection.transport.abort)
        reply = await connection.reply
        timer.cancel()
        self.idle.append(connection)
        return reply
