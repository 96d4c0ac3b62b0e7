"""Links that can be cut: TCP relays, each on a loopback address of its own."""

import asyncio
import contextlib
import functools
from typing import Iterator, Optional, cast


class End(asyncio.Protocol):
    """One of a relayed connection's two sockets. The one that faces the client opens the other."""

    def __init__(self, link: "Link", port: int, other: Optional["End"] = None) -> None:
        self.link, self.port, self.other = link, port, other
        self.faces_server = other is not None
        self.early = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.link.ends.add(self)
        if not self.faces_server:
            self.joining = asyncio.create_task(self.join())

    async def join(self) -> None:
        await self.link.is_open.wait()
        other = End(self.link, self.port, self)
        try:
            await asyncio.get_running_loop().create_connection(
                lambda: other, "127.0.0.1", self.port
            )
        except OSError:
            self.transport.abort()
            return
        self.other = other
        other.transport.write(self.early)
        if self.transport.is_closing():
            other.transport.close()

    def data_received(self, data: bytes) -> None:
        if not self.other:
            self.early += data
        elif not (self.faces_server and self.link.loses_replies):
            self.other.transport.write(data)

    def connection_lost(self, error: Optional[Exception]) -> None:
        self.link.ends.discard(self)
        if self.other:
            self.other.transport.close()


class Link:
    """From one process to all the copies of something. It listens on the same ports as they do."""

    def __init__(self, name: str, host: str) -> None:
        self.name, self.host = name, host
        self.ends: set[End] = set()
        self.loses_replies = False
        self.is_open = asyncio.Event()
        self.is_open.set()

    async def listen(self, port: int) -> None:
        accept = functools.partial(End, self, port)
        await asyncio.get_running_loop().create_server(accept, self.host, port)

    @contextlib.contextmanager
    def cut(self) -> Iterator[None]:
        """Nothing passes, and nobody is told. What was sent meanwhile arrives afterwards."""
        stalled = [end for end in self.ends if end.other]
        self.is_open.clear()
        for end in stalled:
            end.transport.pause_reading()
        yield
        self.is_open.set()
        for end in stalled:
            end.transport.resume_reading()

    @contextlib.contextmanager
    def losing_replies(self) -> Iterator[None]:
        """Requests are carried out, but no answer comes back. Then every connection breaks."""
        self.loses_replies = True
        yield
        self.loses_replies = False
        for end in self.ends:
            end.transport.abort()
