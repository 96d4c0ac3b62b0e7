"""Phones that break the protocol, vanish, trickle, flood or do not read."""
import contextlib
import json
import os
import select
import signal
import socket
import ssl
import struct
import time

import pytest
from websockets.frames import OP_BINARY, OP_CONT, OP_PING, OP_PONG, OP_TEXT, Frame

from harness.geo import sightings
from harness.links import PortCopy, closing, frame, link_of, messages
from harness.waiting import at_once, eventually
from harness.wire import Wire, request

MESSAGE_MAX = 64 * 1024
UNLIMITED = {"rate_limit": 10**6, "rate_burst": 10**6}
HANDLED = 'requests_total{method="POST",route="/v1/locations",outcome="ok"}'
# Each of its fixes is dropped, so that its answer has about 4 KB.
WORDY = [{"lat": 0, "lon": 0}] * 100

BREACHES = {
    "too long": (frame(OP_TEXT, b" " * (MESSAGE_MAX + 1)), 1009),
    "announced as too long": (b"\x81\xff" + struct.pack("!Q", 2**62) + b"mask ", 1009),
    "too long in parts": (frame(OP_TEXT, b" " * MESSAGE_MAX, False) + frame(OP_CONT, b" "), 1009),
    "binary": (frame(OP_BINARY, b"[]"), 1003),
    "not UTF-8": (frame(OP_TEXT, b'["\xff"]'), 1007),
    "unmasked": (Frame(OP_TEXT, b"[]").serialize(mask=False), 1002),
    "continuing nothing": (frame(OP_CONT, b"[]"), 1002),
    "compressed": (b"\xc1" + frame(OP_TEXT, b"[]")[1:], 1002),
    "HTTP": (request("GET", "/metrics"), 1002),
}


@pytest.mark.parametrize("breach", BREACHES)
def test_a_breach_closes_the_link_and_only_what_came_before_it_counts(stack, town, breach):
    driver, (data, code) = stack.driver(), BREACHES[breach]
    with link_of(stack, driver) as link:
        link.send(messages(town) + data + messages({**town, "lat": town["lat"] + 0.01}))
        assert link.ending()[0] == code
        assert link.next_frame() is None
    eventually(lambda: sightings(stack, driver, town) == [town])


def test_the_longest_message_and_fragments_around_a_ping_are_taken(stack, town):
    driver = stack.driver()
    text = json.dumps(town).encode()
    with link_of(stack, driver) as link:
        link.send(frame(OP_TEXT, text[:9], False) + frame(OP_PING, b"there?"))
        assert link.next_frame() == Frame(OP_PONG, b"there?")
        for byte in frame(OP_CONT, b"", False) + frame(OP_CONT, text[9:]):
            link.send(bytes([byte]))
        link.say(*["[]".ljust(MESSAGE_MAX)] * 5, "sync")
        assert len(link.await_answer(7)) == 1
    assert sightings(stack, driver, town) == [town]


def close(link):
    link.send(closing())


def half_close(link):
    link.socket.shutdown(socket.SHUT_WR)


def end_tls(link):
    link.socket.setblocking(False)
    with contextlib.suppress(ssl.SSLWantReadError):
        link.socket.unwrap()


def reset(link):
    link.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    link.socket.close()


def test_messages_that_come_with_the_handshake_or_just_before_the_end_are_handled(stack, town):
    """The copy is stopped meanwhile, so that it finds the messages and the end together. The
    longer runs of messages make it pause its reading."""
    copy = PortCopy(stack, **UNLIMITED)
    for url in copy.driver_url, copy.url:
        with link_of(stack, stack.driver(), url, early=messages(town, "sync")) as link:
            assert link.await_answer(2)[-1]["dropped"] == []
        with link_of(stack, stack.driver(), url, early=messages(town) + closing()) as link:
            assert link.ending() == (1000, "")
    sent = 6
    for leave, count in [(reset, 3), (end_tls, 3), (close, 900), (half_close, 900), (end_tls, 900)]:
        with copy.link(stack.driver()) as link:
            os.kill(copy.process.pid, signal.SIGSTOP)
            link.say(*["[]".ljust(40)] * count)
            leave(link)
            os.kill(copy.process.pid, signal.SIGCONT)
            sent += count
            eventually(lambda: copy.metric("links") == 0)
            eventually(lambda: copy.metric(HANDLED) == sent)


@pytest.mark.parametrize("flood", [frame(OP_PING), frame(OP_PONG), messages("[]"),
                                   frame(OP_TEXT, b"", False) + frame(OP_CONT)],
                         ids=["pings", "pongs", "messages", "fragments"])
def test_a_flood_closes_the_link(stack, flood):
    with link_of(stack, stack.driver()) as link, link_of(stack, stack.driver()) as other:
        link.send(flood * 5000)
        assert link.ending() == (1008, "rate_limited")
        other.say("sync")
        other.await_answer(1)


def test_a_phone_that_falls_far_behind_misses_nothing_or_is_dropped(stack):
    """It starts reading at the moment when it has fallen too far behind. A link that stayed open
    with a gap in it could have lost an offer."""
    copy = PortCopy(stack, **UNLIMITED)
    with copy.link(stack.driver()) as link:
        with contextlib.suppress(OSError):
            link.say(*[WORDY] * 200)
        eventually(lambda: copy.metric(HANDLED) == 200 or copy.endings())
        numbers = []
        with contextlib.suppress(OSError):
            while event := link.next_frame():
                numbers.append(json.loads(event.data)["message"])
                if len(numbers) == 60:
                    link.say("sync")
                assert numbers[-1] == len(numbers)
    assert copy.endings() == {"slow_reader": 1}


def keep_sending(wire, data):
    """Until the server hangs up. Returns how many seconds that took."""
    began, hang_up = time.monotonic(), select.poll()
    hang_up.register(wire.socket, select.POLLRDHUP)
    with contextlib.suppress(OSError):
        while not hang_up.poll(250):
            assert time.monotonic() < began + 40
            wire.send(data)
    return time.monotonic() - began


def test_dead_trickling_and_deaf_phones_are_dropped_and_quiet_ones_are_not(stack):
    """All at once, because most take ten seconds."""
    copy = PortCopy(stack, link_silence_s=5, **UNLIMITED)
    bare = copy.driver_url.replace("https", "http")

    def link_after(data):
        link = copy.link(stack.driver())
        link.send(data)
        return link

    def stay_quiet():
        link = link_after(b"")
        while link.pings < 4:
            assert link.next_event().opcode == OP_PING
            link.pings += 1
            link.send(frame(OP_PONG))
        link.say("sync")
        link.await_answer(1)
        return link

    _quiet, dead_s, *others_s = at_once([
        stay_quiet,
        lambda: keep_sending(link_after(b""), b""),
        lambda: keep_sending(link_after(b"\x81\xfe\x03\xe7\0\0\0\0"), b" "),
        lambda: keep_sending(link_after(frame(OP_TEXT, b"[", False)), frame(OP_PING)),
        lambda: keep_sending(link_after(messages(*[WORDY] * 80)), frame(OP_PONG)),
        lambda: keep_sending(Wire(bare), b""),
        lambda: keep_sending(Wire(bare, b"\x16\x03\x01\x02\x00"), b"\x01"),
        lambda: keep_sending(copy.wire(), b""),
        lambda: keep_sending(copy.wire(b"POST /v1/locations HTTP/1.1\r\nX: "), b"1")])
    assert dead_s < min(others_s)
    assert copy.endings() == {"silent": 1, "slow_message": 2, "slow_reader": 1}
    eventually(lambda: copy.metric("driver_connections") == copy.metric("links") == 1)
