"""libcurl sends a call again, unasked, when a kept connection breaks before the reply."""
import http.client
import http.server
import threading
import urllib.parse

import pytest

from harness.market import moment
from harness.stand_in import QuietHandler
from harness.waiting import eventually

UNAVAILABLE = b'{"code": "unavailable", "status": 503}'


class Handler(QuietHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    is_kept = False

    def forward(self, body):
        connection = http.client.HTTPConnection(self.server.target)
        connection.request("POST", self.path, body, dict(self.headers))
        with connection.getresponse() as reply:
            return reply.status, reply.read()

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        is_booking, relay = self.path == "/internal/trips", self.server
        if is_booking and relay.has_hung_up and relay.refuses_repeat:
            status, content = 503, UNAVAILABLE
        else:
            status, content = self.forward(body)
        if is_booking and self.is_kept and not relay.has_hung_up:
            relay.has_hung_up = self.close_connection = True
            return
        self.is_kept = True
        self.reply(status, content)


class Relay(http.server.ThreadingHTTPServer):
    """Stands before trip-svc, and hangs up once instead of passing on a booking's reply."""
    has_hung_up = refuses_repeat = False

    def __init__(self, stack):
        super().__init__(("127.0.0.1", 0), Handler)
        self.stack, self.target = stack, urllib.parse.urlsplit(stack.url("trip-svc")).netloc
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        self.dispatch_url, _ = stack.start_copy(
            "dispatch-svc", trip_url=f"http://127.0.0.1:{self.server_port}")

    def book(self, town, **extras):
        """The reply to the booking that was sent twice, and its rider's trips."""
        def attempt():
            rider = self.stack.rider()
            reply = rider.via(self.dispatch_url).post(
                "/v1/ride-requests", rider.ride(town, **extras))
            return self.has_hung_up and (reply, rider.get("/v1/trips").expect(200)["trips"])
        return eventually(attempt)


@pytest.fixture
def relay(stack):
    with Relay(stack) as relay:
        yield relay
        stack.stop_copies()
        relay.shutdown()


@pytest.mark.parametrize("ahead_s", [None, 86400], ids=["now", "later"])
def test_a_booking_without_a_key_is_made_once(relay, town, ahead_s):
    reply, trips = relay.book(town, **({"pickup_at": moment(ahead_s)} if ahead_s else {}))
    assert [trip["id"] for trip in trips] == [reply.expect(201)["id"]]


def test_a_refused_repeat_does_not_claim_that_nothing_was_done(relay, town):
    relay.refuses_repeat = True
    reply, trips = relay.book(town)
    assert reply.refusal == (503, "outcome_unknown") and len(trips) == 1
