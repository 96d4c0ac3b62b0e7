"""Links on several copies, while Redis is lost and while a copy stops."""
import contextlib
import signal
import socket
import time

import pytest

from harness.geo import sightings
from harness.links import PortCopy, closing, link_of, messages
from harness.stores import await_trail
from harness.trails import Ride
from harness.waiting import eventually
from harness.wire import request

SETTINGS = {"round_ms": 100}


@pytest.fixture
def stack(faulty_stack):
    return faulty_stack


def leave_redis_alone(stack):
    assert stack.redis().ping()


def empty_redis(stack):
    stack.redis().flushall()


def restart_redis(stack):
    stack.kill("redis")
    stack.up()


@pytest.mark.parametrize("harm", [leave_redis_alone, empty_redis, restart_redis])
def test_pushes_reach_a_phone_on_any_copy(stack, harm):
    """trip-svc knows only of the first copy."""
    town = stack.operator.new_town(offer_s=120)
    copy, driver, rider = PortCopy(stack), stack.driver(town), stack.rider()
    with link_of(stack, driver) as near, copy.link(driver) as far:
        trip = rider.book(town)
        offer = far.await_offer(trip)
        assert near.await_offer(trip) == offer
        harm(stack)
        driver.answer(offer).expect(200)
        for link in near, far:
            link.await_status(trip, "accepted")
        rider.act(trip, "cancel").expect(200)
        for link in near, far:
            link.await_work(lambda work: not work["trips"])


def test_a_push_that_a_copy_missed_is_made_up_for(stack):
    town = stack.operator.new_town(offer_s=120)
    copy, driver = PortCopy(stack), stack.driver(town)
    with copy.link(driver) as link:
        copy.process.send_signal(signal.SIGSTOP)
        assert stack.redis().client_kill_filter(_type="pubsub") > 0
        trip = stack.rider().book(town)
        offer = driver.await_offer(trip)
        copy.process.send_signal(signal.SIGCONT)
        assert link.await_offer(trip) == offer


def test_without_redis_a_fix_is_refused_and_links_stay_and_catch_up(stack, town):
    ride = Ride(stack, town, 600)
    with link_of(stack, ride.driver) as link:
        stack.kill("redis")
        link.say(ride.fix(500, 100))
        refusal = link.await_answer(1)[-1]
        assert refusal["status"] == 503
        with link_of(stack, ride.driver, early=messages("sync")) as latecomer:
            assert latecomer.receive()["status"] == 503
            stack.up()
            assert [trip["id"] for trip in latecomer.receive()["trips"]] == [ride.trip["id"]]
        assert link.work["trips"]


def test_copies_share_a_port_and_one_that_stops_leaves_it_to_the_rest(stack):
    copy = PortCopy(stack, **stack.driver_settings())
    links = [link_of(stack, stack.driver()) for _ in range(30)]
    held = copy.metric("links")
    assert 0 < held < 30
    copy.process.terminate()
    assert copy.process.wait(30) == 0

    def is_sent_away(link):
        link.say("sync")
        return link.next_frame().data.endswith(b"stopping")

    assert sum(map(is_sent_away, links)) == held
    assert all(link_of(stack, stack.driver()).first for _ in range(10))


def test_a_full_copy_leaves_new_phones_to_the_rest_until_it_has_room(stack):
    copy = PortCopy(stack, **stack.driver_settings(), driver_connections=2)
    links = []

    def connect_one():
        with contextlib.suppress(OSError):
            links.append(link_of(stack, stack.driver()))

    eventually(lambda: connect_one() or copy.metric("connections_refused_total"))
    links += [link_of(stack, stack.driver()) for _ in range(30)]
    assert (copy.metric("links"), copy.metric("connections_refused_total")) == (2, 1)

    for link in links:
        link.socket.close()
    eventually(lambda: copy.metric("links") == 0)
    eventually(lambda: connect_one() or copy.metric("links"))
    copy.process.terminate()
    assert copy.process.wait(30) == 0


def test_a_stopping_copy_sends_its_phones_away_gradually(stack):
    copy = PortCopy(stack)
    poster = copy.wire(request("POST", "/v1/locations", token=stack.driver().token, body=[]))
    poster.reply("POST", "/v1/locations").expect(200)
    links = [link_of(stack, stack.driver(), url) for url in [copy.driver_url, copy.url] * 150]
    began = time.monotonic()
    copy.process.terminate()
    assert {link.ending() for link in links} == {(1001, "stopping")}
    assert time.monotonic() - began > 0.25
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(copy.address)
    assert poster.rest() == b""
    for link in links:
        link.socket.close()
    assert copy.process.wait(30) == 0


def send_while_stopping(stack, driver, bodies):
    copy = PortCopy(stack, rate_burst=1000)
    with copy.link(driver) as link:
        copy.process.terminate()
        assert link.ending() == (1001, "stopping")
        link.send(messages(*bodies) + closing(1001))
        assert link.next_frame() is None
    assert copy.process.wait(30) == 0


def test_a_stopping_copy_stores_the_fixes_that_come_before_a_phones_close(stack, town):
    ride = Ride(stack, town, 600)
    fixes = [ride.fix(step, step) for step in range(1, 301)]
    send_while_stopping(stack, ride.driver, fixes)
    await_trail(stack, ride.driver, fixes)

    # These join no trail, whose writing would keep the copy running by itself.
    idle = stack.driver()
    send_while_stopping(stack, idle, [[]] * 450 + [town])
    assert sightings(stack, idle, town) == [town]
