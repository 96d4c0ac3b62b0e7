"""A phone's link. The `websockets` package checks all that comes down it, but its bytes go over a
bare socket, so that a test can also send what no library would."""
import collections
import json
import re
import urllib.parse

from websockets.client import ClientConnection
from websockets.frames import OP_CLOSE, OP_PING, OP_PONG, OP_TEXT, Close, Frame
from websockets.uri import parse_uri

from . import contract
from .client import Client
from .reports import metric
from .waiting import eventually
from .wire import Wire

LINK = "/v1/drivers/me/link"


def frame(opcode, data=b"", fin=True):
    return Frame(opcode, data, fin).serialize(mask=True)


def messages(*bodies):
    """A text frame for each body. A str goes as it is, and anything else as JSON."""
    return b"".join(frame(OP_TEXT, (body if isinstance(body, str) else json.dumps(body)).encode())
                    for body in bodies)


def closing(code=1000):
    return frame(OP_CLOSE, Close(code, "").serialize())


class Link(Wire):
    """`early` is sent together with the handshake. `first` is the push that opens the link, and
    `work` the latest that has been received."""

    def __init__(self, url, token, trust=None, early=b"", **options):
        self.protocol = ClientConnection(parse_uri("ws" + url.removeprefix("http") + LINK))
        handshake = self.protocol.connect()
        handshake.headers["Authorization"] = f"Bearer {token}"
        super().__init__(url, handshake.serialize() + early, trust, **options)
        self.events, self.pings = collections.deque(), 0
        response = self.next_event()
        assert response and not self.protocol.handshake_exc, response
        self.first = self.work = None
        if not early:
            self.first = self.receive()

    def next_event(self):
        """The handshake's response and then each frame, or None once the server has hung up."""
        while not self.events:
            try:
                data = self.socket.recv(65536)
            except ConnectionResetError:
                return None
            if not data:
                return None
            self.protocol.receive_data(data)
            assert not self.protocol.parser_exc
            self.events.extend(self.protocol.events_received())
        return self.events.popleft()

    def next_frame(self):
        """Pings are answered and skipped. A close frame is left for the test to answer."""
        while (event := self.next_event()) and event.opcode == OP_PING:
            self.pings += 1
            self.send(frame(OP_PONG, event.data))
        return event

    def say(self, *bodies):
        self.send(messages(*bodies))

    def receive(self):
        event = self.next_frame()
        assert event and event.opcode == OP_TEXT, event
        message = json.loads(event.data)
        contract.check_link_message(LINK, message)
        self.work = message if "offers" in message else self.work
        return message

    def await_work(self, wanted):
        """Reads pushes until the work satisfies the predicate, and returns what that gave."""
        while not (found := self.work and wanted(self.work)):
            self.receive()
        return found

    def await_offer(self, trip):
        return self.await_work(
            lambda work: [offer for offer in work["offers"] if offer["trip_id"] == trip["id"]])[0]

    def await_status(self, trip, status):
        self.await_work(lambda work: (trip["id"], status)
                        in [(each["id"], each["status"]) for each in work["trips"]])

    def await_answer(self, number):
        """All that comes up to the answer to that message, which is the last."""
        received = [self.receive()]
        while received[-1].get("message") != number:
            received.append(self.receive())
        return received

    def ending(self):
        """Reads on until the link ends. Gives the close frame's code and reason, if it has one."""
        while (event := self.next_frame()) and event.opcode != OP_CLOSE:
            continue
        close = event and Close.parse(event.data)
        return close and (close.code, close.reason)


def link_of(stack, driver, url=None, **options):
    """A link to the stack's driver port, or to that address."""
    return Link(url or stack.driver_url, driver.token, stack.driver_trust(), **options)


class PortCopy:
    """One more copy of geo-svc, with a driver port of its own unless the settings name one."""

    def __init__(self, stack, **settings):
        settings = {**stack.driver_settings(stack.port + 19 - len(stack.copies)), **settings}
        self.stack, self.driver_url = stack, f"https://127.0.0.1:{settings['driver_port']}"
        listening = rf"event=listening .*port={settings['driver_port']} "
        before = len(re.findall(listening, stack.log("geo-svc")))
        self.url, self.process = stack.start_copy("geo-svc", **settings)
        eventually(lambda: len(re.findall(listening, stack.log("geo-svc"))) > before)

    @property
    def address(self):
        return "127.0.0.1", urllib.parse.urlsplit(self.driver_url).port

    def link(self, driver, **options):
        return link_of(self.stack, driver, self.driver_url, **options)

    def wire(self, first=b""):
        return Wire(self.driver_url, first, self.stack.driver_trust())

    def metric(self, name):
        return metric(self.url, f"flagfall_{name}")

    def endings(self):
        """How many links have ended, by reason."""
        counts = re.findall(r'^flagfall_links_ended_total{reason="(\w+)"} (\d+)',
                            Client(self.url).get("/metrics").text, re.MULTILINE)
        return {reason: int(count) for reason, count in counts}
