"""Daemons that are killed, stopped politely, or run as several copies."""
import os
import signal
import time

import pytest

from harness.locks import holding_bookings, holding_trip, in_order
from harness.market import new_sale, order
from harness.rides import assign, idle_driver, offered, ride_in, statuses, unix_time
from harness.stack import process_lives
from harness.waiting import eventually

SETTINGS = {"round_ms": 100}


@pytest.fixture
def stack(faulty_stack):
    return faulty_stack


def leader_port(stack, trip):
    rows = stack.sql("SELECT holder FROM trips.leases WHERE city = %s", trip["city"])
    return rows and rows[0][0].split()[-1]


def port_of(url):
    return url.rpartition(":")[2]


def test_the_same_ride_request_across_a_restart(stack, town):
    rider = stack.rider()
    quote = rider.post("/v1/quotes", rider.ride(town)).expect(200)
    first = rider.post("/v1/ride-requests", rider.ride(town), key="key").expect(201)
    for daemon in ("dispatch-svc", "trip-svc", "geo-svc"):
        stack.kill(daemon)
    stack.up()
    assert rider.post("/v1/ride-requests", rider.ride(town), key="key").expect(201) == first
    assert rider.get("/v1/trips").expect(200)["trips"] == [first]
    rider.act(first, "cancel").expect(200)
    rider.book(town, quote_id=quote["id"])


def test_the_same_order_across_a_restart(stack, town):
    rider, sale = stack.rider(), new_sale(stack)
    first = order(rider, sale, key="key").expect(201)
    stack.kill("market-svc")
    assert order(rider, sale, key="key").status == 503
    rider.book(town)
    stack.up()
    assert order(rider, sale, key="key").expect(201) == first


@pytest.mark.parametrize("daemon", ["trip-svc", "dispatch-svc"])
def test_a_booking_cut_short_has_an_unknown_outcome_which_a_retry_settles(stack, town, daemon):
    rider = stack.rider()

    def request():
        return rider.post("/v1/ride-requests", rider.ride(town), key="key")

    with holding_bookings(stack, rider) as queue:
        cut_short = queue(request)
        stack.kill(daemon)
        assert cut_short.result().refusal == (503, "outcome_unknown")
    stack.up()
    trip = request().expect(201)
    assert rider.get("/v1/trips").expect(200)["trips"] == [trip]


def test_a_daemon_is_down_across_a_deadline(stack):
    town = stack.operator.new_town(offer_s=3, search_s=3)
    rider, driver = stack.rider(), stack.driver(town)
    trip = rider.book(town)
    offer = driver.await_offer(trip)
    stack.kill("trip-svc")
    stack.kill("dispatch-svc")
    eventually(lambda: time.time() > unix_time(offer["expires_at"]))
    assert stack.sql("SELECT status FROM trips.offers WHERE id = %s", offer["id"]) == [("pending",)]

    stack.up()
    assert driver.answer(offer).refusal == (409, "offer_expired")
    rider.await_status(trip, "expired")
    eventually(lambda: driver.report()["offers"] == [])


def test_without_geo_svc_trips_go_on_and_silence_does_not_count(stack):
    rider, driver = stack.rider(), idle_driver(stack)
    trip = rider.book(stack.operator.new_town(silence_s=1))
    clock = stack.rider().book(stack.operator.new_town(search_s=4))
    stack.kill("geo-svc")
    assert rider.post("/v1/quotes", rider.ride(trip["pickup"])).refusal == (503, "unavailable")
    assign(stack, trip, driver).expect(200)
    driver.act(trip, "arrive").expect(200)
    stack.operator.await_status(clock, "expired")
    assert rider.trip(trip)["status"] == "arrived"

    back_at = time.time()
    stack.up()
    rider.await_status(trip, "searching")
    assert unix_time(rider.events(trip)[-1]["at"]) >= back_at + 1


@pytest.mark.parametrize("daemon", ["trip-svc", "dispatch-svc"])
def test_sigterm_lets_a_request_in_flight_finish(stack, town, daemon):
    rider, pid = stack.rider(), stack.pid(daemon)
    drains = stack.log(daemon).count("event=draining")
    with holding_bookings(stack, rider) as queue:
        booking = queue(lambda: rider.book(town))
        os.kill(pid, signal.SIGTERM)
        eventually(lambda: stack.log(daemon).count("event=draining") > drains)
        assert process_lives(pid)
    assert booking.result()["status"] == "searching"
    eventually(lambda: not process_lives(pid), 30)
    assert stack.log(daemon).endswith("event=stopped unfinished_requests=0\n")


def test_sigterm_ends_streams_and_they_resume(stack, town):
    rider, driver, trip = ride_in(stack, town, "accepted")
    with rider.stream(f"/v1/trips/{trip['id']}/stream") as stream:
        stack.kill("trip-svc", signal.SIGTERM)
        assert [event.id for event in stream] == ["1", "2"]
    stack.up()
    rider.act(trip, "cancel").expect(200)
    with rider.stream(f"/v1/trips/{trip['id']}/stream", 2) as stream:
        assert [event.id for event in stream] == ["3"]


def test_a_second_dispatch_svc_takes_over_when_the_leader_is_killed(stack, town):
    trip = stack.rider().book(town)
    leader = port_of(stack.url("dispatch-svc"))
    eventually(lambda: leader_port(stack, trip) == leader)
    url, _ = stack.start_copy("dispatch-svc")
    assert leader_port(stack, trip) == leader

    stack.kill("dispatch-svc")
    driver = stack.driver(town)
    driver.take(trip)
    assert (leader_port(stack, trip), offered(stack, trip)) == (port_of(url), [driver.id])


def test_two_trip_svcs_pick_one_winner_and_either_does_without_the_other(stack):
    town = stack.operator.new_town(mode="grab")
    main, (spare, _) = stack.url("trip-svc"), stack.start_copy("trip-svc")
    dispatch, _ = stack.start_copy("dispatch-svc", trip_url=f"{main},{spare}")
    stack.kill("dispatch-svc")
    first, second = stack.driver(town), stack.driver(town)
    trip = stack.rider().via(dispatch).book(town)
    offers = [driver.await_offer(trip) for driver in (first, second)]
    replies = in_order(holding_trip(stack, trip), lambda: first.via(spare).answer(offers[0]),
                       lambda: second.via(main).answer(offers[1]))
    assert [reply.refusal for reply in replies] == [(200, None), (409, "offer_taken")]

    brief_town = stack.operator.new_town(search_s=1)
    stack.kill("trip-svc")
    eventually(lambda: stack.rider().via(dispatch).post(
        "/v1/ride-requests", stack.rider().ride(brief_town)).status == 201)
    operator = stack.operator.via(spare)
    for brief in [stack.rider().via(dispatch).book(brief_town) for _ in range(4)]:
        operator.await_status(brief, "expired")
        assert statuses(operator, brief) == ["searching", "expired"]
    second.await_offer(stack.rider().via(dispatch).book(town))


def test_a_frozen_trip_svc_does_not_stop_matching(stack, town):
    spare, process = stack.start_copy("trip-svc")
    stack.start_copy("dispatch-svc", trip_url=f"{stack.url('trip-svc')},{spare}")
    trip = stack.rider().book(town)
    stack.kill("dispatch-svc")
    process.send_signal(signal.SIGSTOP)
    driver = stack.driver(town)
    assert eventually(lambda: offered(stack, trip), 25) == [driver.id]
