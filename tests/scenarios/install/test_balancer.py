"""The driver port behind Debian's HAProxy, set up as docs/operations.md says."""
import re
import subprocess

import pytest

from conftest import is_listening
from harness.contract import ROOT
from harness.links import PortCopy, link_of
from harness.waiting import eventually


@pytest.fixture
def copies(stack):
    return [PortCopy(stack), PortCopy(stack)]


@pytest.fixture
def balancer(stack, copies, tmp_path):
    """Gives its address. Only the manual's addresses and its number of connections are changed."""
    text = re.search("```haproxy\n(.*?)```", (ROOT / "docs/operations.md").read_text(), re.S)[1]
    port = stack.port + 9
    text = text.replace(":443", f"127.0.0.1:{port}").replace("maxconn 250000", "maxconn 100")
    for number, copy in enumerate(copies, 1):
        text = text.replace(f"10.0.0.{number}:8443", "%s:%d" % copy.address)
    assert set(re.findall(r"([\d.]*):\d+", text)) == {"127.0.0.1"}
    (tmp_path / "haproxy.cfg").write_text(text)
    with subprocess.Popen(["/usr/sbin/haproxy", "-db", "-f", tmp_path / "haproxy.cfg"]) as haproxy:
        try:
            eventually(lambda: is_listening(port))
            yield f"https://127.0.0.1:{port}"
        finally:
            haproxy.terminate()


def test_phones_are_spread_and_move_when_a_copy_stops(stack, town, copies, balancer):
    stopping, staying = copies
    drivers = [stack.driver(), stack.driver()]
    links = [link_of(stack, driver, balancer) for driver in drivers]
    assert [copy.metric("links") for copy in copies] == [1, 1]

    stopping.process.terminate()
    with links[0] as sent_away:
        assert sent_away.ending() == (1001, "stopping")
    with link_of(stack, drivers[0], balancer) as moved, links[1]:
        assert staying.metric("links") == 2
        moved.say(town, "sync")
        moved.await_answer(2)
        moved.await_offer(stack.rider().book(town))
    assert staying.metric('tls_handshakes_total{outcome="failed"}') == 0
