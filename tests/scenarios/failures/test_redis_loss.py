"""While Redis lacks what it has lost, nobody is told "none", and no acknowledged fix is dropped."""
import contextlib
import select
import socket
import socketserver
import subprocess
import threading
import time
import urllib.parse

import pytest
import redis

from harness.client import Client
from harness.geo import city_at
from harness.people import shifted
from harness.rides import ride_in, set_online
from harness.stack import MODULE, REDIS_SERVER
from harness.stores import acknowledged, await_relay, await_trail, ride_with_unsent_fixes
from harness.waiting import at_once, eventually

SETTINGS = {"round_ms": 100}


@pytest.fixture
def stack(faulty_stack):
    return faulty_stack


def empty_redis(stack):
    stack.redis().flushall()


def restart_redis(stack):
    """It comes back with the snapshot that the test took, as a replica that was behind would."""
    stack.kill("redis")
    stack.up()
    (stack.state / "dump.rdb").unlink()


def test_the_first_reports_after_an_emptying_have_their_work_and_reach_their_trails(stack):
    town = stack.operator.new_town(offer_s=120)
    busy, latecomer = stack.driver(town), stack.driver(town)
    _, _, trip = ride_in(stack, town, "in_progress", busy)
    backlog = ride_with_unsent_fixes(stack, town, latecomer)
    set_online(latecomer, False)
    holder = stack.driver(town)
    offer = holder.await_offer(stack.rider().book(town))
    await_relay(stack)
    fix = shifted(town, 10)

    empty_redis(stack)
    on_trip, without_fix, _ = at_once([lambda: acknowledged(busy, fix),
                                       lambda: acknowledged(holder, []),
                                       lambda: acknowledged(latecomer, backlog)])
    assert [each["id"] for each in on_trip["trips"]] == [trip["id"]]
    assert without_fix["offers"] == [offer]
    await_trail(stack, busy, [fix])
    await_trail(stack, latecomer, backlog)


def test_without_trip_svc_reports_are_refused_until_it_has_resent(stack, town):
    busy, newcomer = stack.driver(town), stack.driver()
    ride_in(stack, town, "in_progress", busy)
    tracker = stack.operator.post("/v1/trackers", {"driver_id": busy.id}).expect(201)
    phone, path = Client(stack.url()), urllib.parse.urlsplit(tracker["url"]).path
    message = {"_type": "location", **shifted(town, 10), "tst": int(time.time()) + 1}
    await_relay(stack)

    with stack.frozen("trip-svc"):
        assert stack.driver().report(town)["trips"] == []  # nothing has been lost yet
        empty_redis(stack)
        replies = at_once([lambda: busy.post("/v1/locations", town),
                           lambda: busy.post("/v1/locations", {"lat": 0, "lon": 0}),
                           lambda: newcomer.post("/v1/locations", town),
                           lambda: phone.post(path, message)])
        assert [reply.refusal for reply in replies] == [(503, "unavailable")] * 4
    assert acknowledged(newcomer, town)["trips"] == []
    phone.post(path, message).expect(200)
    await_trail(stack, busy, [message])


def test_everybody_is_in_the_resend_once_whatever_else_waits_in_the_outbox(stack, town):
    """An ordinary row may go out by itself, and would leave a driver's stray record settled."""
    busy, resting = stack.driver(town), stack.driver(town)
    ride_in(stack, town, "in_progress", busy)
    set_online(resting, False)
    await_relay(stack)
    with stack.database() as database, database.cursor() as cursor:
        cursor.execute("INSERT INTO trips.outbox (driver_id) VALUES (%s)", [resting.id])
        cursor.execute("SELECT trips.outbox_refill(), trips.outbox_refill()")
        for driver in busy, resting:
            cursor.execute("SELECT can_wait FROM trips.outbox WHERE driver_id = %s ORDER BY 1",
                           [driver.id])
            assert cursor.fetchall() == [(False,), (True,)]


def test_old_data_that_comes_back_is_not_believed(stack, town):
    driver = stack.driver(town)
    stack.redis().save()
    ride_in(stack, town, "in_progress", driver)
    await_relay(stack)
    fix = shifted(town, 10)

    # trip-svc stays ready, but can resend nothing.
    with stack.database() as database, database.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtext('trips.outbox'))")
        restart_redis(stack)
        assert driver.post("/v1/locations", fix).refusal == (503, "unavailable")
    assert acknowledged(driver, fix)["trips"]
    await_trail(stack, driver, [fix])


def test_drivers_whom_redis_has_lost_are_no_shortage(stack):
    town = stack.operator.new_town({"demand": {"window_s": 10, "surge_max": 3}})
    city, rider = f"/v1/cities/{city_at(stack.operator, town)}", stack.rider()
    stack.driver(town)
    empty_redis(stack)
    assert rider.get("/v1/nearby", **town).expect(200) == {"drivers": [], "partial": True}
    assert stack.operator.get(f"{city}/drivers").expect(200)["partial"]
    assert rider.post("/v1/quotes", rider.ride(town)).expect(200)["partial"]

    for each in [stack.rider() for _ in range(20)]:
        each.act(each.book(town), "cancel").expect(200)
    outlooks = {}

    def three_have_seen_the_demand():
        outlook = stack.operator.get(f"{city}/demand").expect(200)
        if sum(cell["requests"] for cell in outlook["cells"]) > 10:
            outlooks[outlook["at"]] = outlook
        return len(outlooks) >= 3

    eventually(three_have_seen_the_demand)
    assert {cell["surge"] for outlook in outlooks.values() for cell in outlook["cells"]} == {1}


class Forwarding(socketserver.BaseRequestHandler):
    def handle(self):
        with contextlib.suppress(OSError), \
                socket.create_connection(("127.0.0.1", self.server.target)) as target:
            other = {self.request: target, target: self.request}
            while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


@contextlib.contextmanager
def moving_address(target):
    """New connections go to its `target` port, and old ones stay where they are, as with DNS."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Forwarding) as server:
        server.target, server.daemon_threads = target, True
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextlib.contextmanager
def second_redis(port, password, folder):
    with subprocess.Popen([REDIS_SERVER, "--bind", "127.0.0.1", "--port", str(port), "--save", "",
                           "--requirepass", password, "--loadmodule", MODULE], cwd=folder,
                          stdout=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: subprocess.run(["redis-cli", "-p", str(port), "ping"],
                                              capture_output=True).returncode == 0)
            yield redis.Redis("127.0.0.1", port, password=password)
        finally:
            process.kill()


def test_daemons_leave_a_primary_that_has_been_demoted(stack, town, tmp_path):
    new, old_port = urllib.parse.urlsplit(stack.env["FLAGFALL_REDIS_URL"]), stack.port + 19
    with second_redis(old_port, new.password, tmp_path) as old, moving_address(old_port) as address:
        url = f"redis://:{new.password}@127.0.0.1:{address.server_address[1]}"
        geo_url, _ = stack.start_copy("geo-svc", redis_url=url)
        stack.start_copy("trip-svc", redis_url=url)
        eventually(lambda: old.pubsub_numsub("trip:news")[0][1] == 1)

        old.execute_command("REPLICAOF", "127.0.0.1", new.port)
        eventually(lambda: Client(geo_url).get("/readyz").status == 503)
        address.target = new.port
        assert acknowledged(stack.driver().via(geo_url), town)["accepted"] == 1
        eventually(lambda: stack.redis().pubsub_numsub("trip:news")[0][1] == 2)
        stack.stop_copies()
