"""Clients that stall, trickle, vanish or crowd in cost a daemon little, and not for long."""
import contextlib
import os
import pathlib
import resource
import select

import pytest

from harness.client import Client
from harness.geo import sightings
from harness.people import box, city_body
from harness.reports import metric
from harness.waiting import at_once, eventually
from harness.wire import Wire, request

HEALTH = request("GET", "/healthz")


@pytest.fixture
def stack(module_stack):
    return module_stack


def is_served(wire):
    wire.send(HEALTH)
    return wire.reply("GET", "/healthz").status == 200


def trickle(url, start):
    """Sends a byte every so often, until the daemon answers."""
    with Wire(url, start) as wire:
        for _ in range(200):
            if select.select([wire.socket], [], [], 0.25)[0]:
                return wire.reply().refusal
            wire.send(b"1")


def never_read(url):
    """Asks for ever more, until the daemon hangs up."""
    with Wire(url) as wire, pytest.raises(ConnectionError):
        for _ in range(10000):
            wire.send(request("GET", "/metrics") * 1000)


def idle_after_a_spare_line_end(url):
    """Some clients end a body with one, and it starts no request that could time out."""
    with Wire(url, HEALTH + b"\r\n") as wire:
        wire.reply("GET", "/healthz")
        trickle(url, b"GET /")
        return is_served(wire)


def test_clients_that_trickle_or_never_read_are_cut_off_and_idle_ones_are_not(stack):
    """All at once, because each takes ten seconds."""
    url, _ = stack.start_copy("geo-svc")
    body_head = request("POST", "/v1/locations", "Content-Length: 999", token=stack.driver().token)
    *tricklers, _, idler_served = at_once([
        lambda: trickle(url, b"GET /healthz HTTP/1.1\r\nX: "), lambda: trickle(url, body_head),
        lambda: never_read(url), lambda: idle_after_a_spare_line_end(url)])
    assert tricklers == [(408, "request_timeout")] * 2
    assert idler_served

    # It stopped answering once the kernel's buffers were full, rather than queue the replies.
    scrapes = 'flagfall_requests_total{method="GET",route="/metrics",outcome="ok"}'
    assert metric(url, scrapes) * len(Client(url).get("/metrics").text) < 32 * 2**20
    eventually(lambda: metric(url, "flagfall_connections") <= 1)


def test_a_hang_up_is_noticed_while_the_reply_is_pending_and_cancels_nothing(stack):
    url = stack.url("geo-svc")
    put = request("PUT", "/v1/cities/left", token=stack.operator.token,
                  body=city_body(box(1, 1, 2, 2)))
    with stack.database() as database, Wire(url) as wire:
        database.cursor().execute("LOCK geo.cities IN SHARE MODE")
        wire.send(put)
        eventually(lambda: stack.sql("SELECT 1 FROM pg_locks WHERE NOT granted"))
        wire.socket.shutdown(1)
        assert wire.rest() == b""
    eventually(lambda: stack.operator.get("/v1/cities/left").status == 200)


def test_a_request_that_is_cut_short_anywhere_changes_nothing(stack, town):
    driver, url = stack.driver(), stack.url("geo-svc")
    data = request("POST", "/v1/locations", token=driver.token, body=town)
    for length in range(len(data) - 1, 0, -7):
        with Wire(url, data[:length]) as wire:
            wire.socket.shutdown(1)
            assert wire.rest() == b""
    assert sightings(stack, driver, town) == []


def test_connections_over_the_limit_get_a_quick_503_and_the_others_are_served(stack):
    url, _ = stack.start_copy("geo-svc", max_connections=5)
    with contextlib.ExitStack() as held:
        def admitted():
            wire = held.enter_context(Wire(url))
            return is_served(wire) and wire

        wires = [eventually(admitted) for _ in range(5)]
        for early in (b"", HEALTH):
            with Wire(url, early) as extra:
                assert extra.reply().refusal == (503, "overloaded")
        assert all(map(is_served, wires))
        wires[0].socket.close()
        eventually(admitted)


def cpu_ticks(pid):
    fields = pathlib.Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return int(fields[11]) + int(fields[12])


def test_a_daemon_that_runs_out_of_descriptors_rests_and_recovers(stack):
    url, process = stack.start_copy("geo-svc")
    limits = resource.prlimit(process.pid, resource.RLIMIT_NOFILE)
    with contextlib.ExitStack() as held:
        early = held.enter_context(Wire(url))
        assert is_served(early)
        in_use = len(os.listdir(f"/proc/{process.pid}/fd"))
        resource.prlimit(process.pid, resource.RLIMIT_NOFILE, (in_use + 3, limits[1]))
        crowd = [held.enter_context(Wire(url, HEALTH)) for _ in range(30)]

        before = cpu_ticks(process.pid)
        assert not select.select([crowd[-1].socket], [], [], 1)[0]
        # One that spun would take all of the second that it could get.
        assert cpu_ticks(process.pid) - before < os.sysconf("SC_CLK_TCK") / 5
        assert is_served(early)

        resource.prlimit(process.pid, resource.RLIMIT_NOFILE, limits)
        assert [wire.reply("GET", "/healthz").status for wire in crowd] == [200] * 30
