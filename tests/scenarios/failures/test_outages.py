"""Rides while PostgreSQL or Redis is emptied, killed or frozen."""
import signal
import time

import pytest

from harness.client import Client
from harness.locks import postgres_frozen, holding_trip
from harness.people import shifted
from harness.rides import await_round, offered, ride_in, set_online, statuses, unix_time
from harness.stores import await_relay
from harness.waiting import eventually

SETTINGS = {"round_ms": 100}


@pytest.fixture
def stack(faulty_stack):
    return faulty_stack


def readiness(stack, daemon):
    return Client(stack.url(daemon)).get("/readyz")


def test_redis_is_emptied_mid_trip_and_the_driver_reports_again(stack, town):
    busy = stack.driver(town)
    _, _, trip = ride_in(stack, town, "in_progress", busy)
    waiting = stack.rider().book(town)
    await_relay(stack)
    stack.redis().flushall()

    busy.report()
    await_round(stack)
    in_hand = [{"id": trip["id"], "status": "in_progress", "version": trip["version"]}]
    eventually(lambda: busy.report()["trips"] == in_hand)
    assert (offered(stack, waiting), stack.operator.nearby(town)) == ([], [])
    busy.act(trip, "complete").expect(200)
    busy.take(waiting)


def test_offers_vehicles_and_absences_return_after_redis_is_emptied(stack):
    town = stack.operator.new_town(offer_s=120)
    holder = stack.driver(town)
    offer = holder.await_offer(stack.rider().book(town))
    offline, van, suspended = (stack.driver(shifted(town, 100 * n)) for n in (1, 2, 3))
    set_online(offline, False)
    set_online(van, seats=8)
    stack.operator.put(f"/v1/suspensions/{suspended.id}").expect(200)
    await_relay(stack)
    stack.redis().flushall()

    eventually(lambda: holder.report()["offers"] == [offer])
    eventually(lambda: offline.report() and van.report()
               and stack.operator.nearby_ids(town) == [holder.id, van.id]
               and stack.operator.nearby_ids(town, seats=8) == [van.id])
    holder.answer(offer).expect(200)


def test_a_redis_that_comes_back_with_old_data_is_corrected(stack, town):
    """As after a failover to a replica that was behind."""
    driver = stack.driver(town)
    _, _, trip = ride_in(stack, town, "in_progress", driver)
    await_relay(stack)
    stack.redis().save()
    driver.act(trip, "complete").expect(200)
    await_relay(stack)

    stack.kill("redis")
    stack.up()
    (stack.state / "dump.rdb").unlink()
    eventually(lambda: stack.operator.nearby_ids(town) == [driver.id])
    assert driver.report()["trips"] == []


def test_silence_counts_only_from_when_redis_was_emptied(stack):
    town = stack.operator.new_town(silence_s=3)
    rider, driver, trip = ride_in(stack, town, "accepted", stack.driver(town))
    eventually(lambda: driver.report() and time.time() > unix_time(trip["updated_at"]) + 1)
    emptied_at = time.time()
    stack.redis().flushall()
    rider.await_status(trip, "searching")
    assert unix_time(rider.events(trip)[-1]["at"]) >= emptied_at + 2.999


def test_trips_and_streams_go_on_while_redis_is_dead(stack, town):
    rider, driver = stack.rider(), stack.driver(town)
    trip = rider.book(town)
    offer = driver.await_offer(trip)
    with rider.stream(f"/v1/trips/{trip['id']}/stream") as riders, \
            driver.stream("/v1/drivers/me/stream") as drivers:
        stack.kill("redis")
        eventually(lambda: readiness(stack, "trip-svc").expect(200)["redis"] == "down")
        driver.answer(offer).expect(200)
        riders.until(lambda event: event.data["status"] == "accepted")
        drivers.until(lambda event: event.data["trips"])
    other = stack.rider()
    assert other.post("/v1/quotes", other.ride(town)).expect(200)["pickup_eta_s"] is None
    waiting = other.book(town)

    stack.up()
    eventually(lambda: driver.report()["trips"])
    stack.driver(town).take(waiting)


def test_an_offer_can_be_accepted_while_redis_is_frozen(stack):
    town = stack.operator.new_town(offer_s=120)
    driver = stack.driver(town)
    offer = driver.await_offer(stack.rider().book(town))
    with stack.frozen("redis"):
        driver.answer(offer).expect(200)
        assert driver.post("/v1/locations", town).status == 503
    eventually(lambda: (driver.post("/v1/locations", town).json or {}).get("trips"))


def test_postgres_crashes_and_nothing_acknowledged_is_lost(stack, town):
    rider, driver, trip = ride_in(stack, town, "accepted", stack.driver(town))
    arrived = driver.act(trip, "arrive", key="arrive").expect(200)
    with holding_trip(stack, trip) as queue:
        cut_short = queue(lambda: driver.act(trip, "start", key="start"))
        stack.kill("postgres", signal.SIGQUIT)
    assert cut_short.result().refusal == (503, "outcome_unknown")

    eventually(lambda: readiness(stack, "trip-svc").status == 503)
    assert rider.act(trip, "cancel").refusal == (503, "unavailable")
    other = stack.rider()
    assert other.post("/v1/ride-requests", other.ride(town)).refusal == (503, "unavailable")
    other.post("/v1/quotes", other.ride(town)).expect(200)
    driver.report()

    stack.up()
    assert driver.act(trip, "arrive", key="arrive").expect(200) == arrived
    driver.act(trip, "start", key="start").expect(200)
    assert statuses(rider, trip) == ["searching", "accepted", "arrived", "in_progress"]
    stack.driver(town).take(other.book(town))


def test_a_write_to_a_frozen_postgres_is_applied_once(stack, town):
    rider, driver, trip = ride_in(stack, town, "accepted", stack.driver(town))
    with postgres_frozen(stack):
        assert driver.act(trip, "cancel", key="key").status == 503
        driver.report()
        Client(stack.url("trip-svc")).get("/healthz").expect(200)
    eventually(lambda: driver.act(trip, "cancel", key="key").status == 200)
    stack.up()
    assert statuses(rider, trip) == ["searching", "accepted", "searching"]
