"""A trip that wants an offer starts a round. Unprompted rounds are a minute apart here, which is
longer than any of these tests waits."""
import signal

import pytest

from harness.market import moment
from harness.people import shifted
from harness.rides import offered, set_online
from harness.waiting import eventually

SETTINGS = {"round_ms": 60000}


def await_quiet(stack, trip):
    """Waits for the round that follows any offer, so that it cannot stand in for a wake."""
    eventually(lambda: stack.sql(
        """SELECT 1 FROM trips.leases WHERE city = %s AND expires_at - interval '3 s' >
           (SELECT max(created_at) FROM trips.offers WHERE trip_id = %s)""",
        trip["city"], trip["id"]))


def await_listeners(stack, count):
    operator = stack.operator.via(stack.url("trip-svc"))
    eventually(lambda: f"\nflagfall_streams {count}\n" in operator.get("/metrics").text)


def decline(stack, driver, offer):
    driver.answer(offer, "decline").expect(200)


def let_run_out(stack, driver, offer):
    stack.sql("UPDATE trips.offers SET expires_at = now() WHERE id = %s", offer["id"])


def go_offline(stack, driver, offer):
    set_online(driver, False)


def hand_back(stack, driver, offer):
    driver.act(driver.answer(offer).expect(200), "cancel").expect(200)


@pytest.mark.parametrize("give_up", [decline, let_run_out, go_offline, hand_back])
def test_the_next_driver_is_asked_when_the_first_gives_up(faulty_stack, give_up):
    town = faulty_stack.operator.new_town()
    first, second = faulty_stack.driver(town), faulty_stack.driver(shifted(town, north_m=500))
    trip = faulty_stack.rider().book(town)
    offer = first.await_offer(trip)
    await_quiet(faulty_stack, trip)
    give_up(faulty_stack, first, offer)
    second.await_offer(trip)


def test_a_booking_that_falls_due_is_offered(faulty_stack):
    town = faulty_stack.operator.new_town()
    driver = faulty_stack.driver(town)
    trip = faulty_stack.rider().book(town, pickup_at=moment(86400))
    faulty_stack.sql("UPDATE trips.trips SET ready_at = now(), deadline_at = now() WHERE id = %s",
                     trip["id"])
    driver.await_offer(trip)


def test_a_booking_through_other_copies_wakes_the_copy_that_leads_its_city(faulty_stack):
    stack = faulty_stack
    town = stack.operator.new_town()
    driver = stack.driver(town)
    trip_url, _ = stack.start_copy("trip-svc")
    dispatch_url, _ = stack.start_copy("dispatch-svc", trip_url=trip_url)
    rider = stack.rider()
    first = rider.book(town)
    driver.await_offer(first)
    await_quiet(stack, first)
    rider.act(first, "cancel").expect(200)
    eventually(lambda: not driver.report()["offers"])

    (leader,), = stack.sql("SELECT holder FROM trips.leases WHERE city = %s", first["city"])
    other_url = stack.url("dispatch-svc") if leader.endswith(dispatch_url[-6:]) else dispatch_url
    driver.await_offer(rider.via(other_url).book(town))


def test_a_driver_who_could_not_be_offered_a_trip_is_tried_again(faulty_stack):
    stack = faulty_stack
    town = stack.operator.new_town()
    driver = stack.driver(town)
    set_online(driver)
    with stack.database() as database, database.cursor() as cursor:
        cursor.execute("SELECT FROM trips.drivers WHERE id = %s FOR NO KEY UPDATE", [driver.id])
        trip = stack.rider().book(town)
        renewals = set()

        def has_had_three_rounds():
            renewals.update(stack.sql("SELECT expires_at FROM trips.leases WHERE city = %s",
                                      trip["city"]))
            return len(renewals) >= 3

        eventually(has_had_three_rounds)
        assert not offered(stack, trip)
    driver.await_offer(trip)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_dispatch_listens_again_once_trip_svc_is_back(faulty_stack, how):
    town = faulty_stack.operator.new_town()
    faulty_stack.kill("trip-svc", how)
    faulty_stack.up()
    await_listeners(faulty_stack, 1)
    faulty_stack.driver(town).await_offer(faulty_stack.rider().book(town))


def test_the_timer_is_told_when_the_next_offer_runs_out(faulty_stack):
    town = faulty_stack.operator.new_town(offer_s=100)
    faulty_stack.driver(town).await_offer(faulty_stack.rider().book(town))
    (fired,), = faulty_stack.sql("SELECT (trips.deadlines_fire(NULL)).body::jsonb")
    assert 50000 < fired["next_ms"] <= 100000
