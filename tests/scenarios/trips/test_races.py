"""Requests that want the same trip or driver, let loose at once and forced into each order."""
import collections
import functools

import pytest

from harness.locks import holding_driver, holding_trip, in_order
from harness.people import shifted
from harness.rides import assign, idle_driver, ride_in, set_online, statuses
from harness.waiting import at_once, eventually

EACH_ORDER = pytest.mark.parametrize("step", [1, -1], ids=["as_written", "reversed"])


def race(hold, step, *calls):
    """The replies, in the order in which the calls are written."""
    return in_order(hold, *calls[::step])[::step]


def grab_town(stack, **dispatch):
    return stack.operator.new_town(mode="grab", offer_s=120, **dispatch)


def offer_made(stack, town):
    rider, driver = stack.rider(), stack.driver(town)
    trip = rider.book(town)
    return rider, driver, trip, driver.await_offer(trip)


def test_50_drivers_accept_one_trip_at_once(stack):
    town = grab_town(stack, grab_size=50)
    drivers = [stack.driver(shifted(town, 10 * index)) for index in range(50)]
    trip = stack.rider().book(town)
    replies = at_once([functools.partial(each.answer, each.await_offer(trip)) for each in drivers])

    assert collections.Counter(reply.refusal for reply in replies) == {
        (200, None): 1, (409, "offer_taken"): 49}
    winner, = (driver for driver, reply in zip(drivers, replies) if reply.status == 200)
    assert stack.operator.trip(trip)["driver_id"] == winner.id
    assert statuses(winner, trip) == ["searching", "accepted"]
    for driver in drivers:
        eventually(lambda: driver.report()["offers"] == [])


@EACH_ORDER
def test_one_driver_accepts_two_trips_at_once(stack, step):
    town = grab_town(stack)
    driver = stack.driver(town)
    trips = [stack.rider().book(town) for _ in range(2)][::step]
    calls = [functools.partial(driver.answer, driver.await_offer(trip)) for trip in trips]
    won, lost = in_order(holding_driver(stack, driver), *calls)

    assert won.expect(200)["id"] == trips[0]["id"]
    assert lost.refusal == (409, "driver_busy")
    assert stack.driver(town).take(trips[1])["version"] == 2


def test_five_drivers_accept_the_same_five_trips_at_once(stack):
    town = grab_town(stack)
    drivers = [stack.driver(town) for _ in range(5)]
    trips = [stack.rider().book(town) for _ in range(5)]
    replies = at_once([functools.partial(driver.answer, driver.await_offer(trip))
                       for driver in drivers for trip in trips])
    assert collections.Counter(reply.status for reply in replies) == {200: 5, 409: 20}
    assert {stack.operator.trip(trip)["driver_id"] for trip in trips} == {d.id for d in drivers}


@EACH_ORDER
def test_accept_against_cancel(stack, town, step):
    rider, driver, trip, offer = offer_made(stack, town)
    accepted, canceled = race(holding_trip(stack, trip), step, lambda: driver.answer(offer),
                              lambda: rider.act(trip, "cancel"))
    assert accepted.refusal == ((200, None) if step == 1 else (409, "offer_taken"))
    assert canceled.expect(200)["version"] == (3 if step == 1 else 2)
    assert driver.state()["stops"] == []
    eventually(lambda: stack.operator.nearby_ids(town) == [driver.id])


@EACH_ORDER
def test_accept_against_going_offline(stack, town, step):
    rider, driver, trip, offer = offer_made(stack, town)
    accepted, state = race(holding_driver(stack, driver), step, lambda: driver.answer(offer),
                           lambda: set_online(driver, False))
    assert accepted.refusal == ((200, None) if step == 1 else (409, "driver_unavailable"))
    assert (state["offers"], len(state["trips"])) == ([], 1 if step == 1 else 0)
    assert rider.trip(trip)["status"] == ("accepted" if step == 1 else "searching")


@EACH_ORDER
def test_accept_against_assign(stack, town, step):
    rider, driver, trip, offer = offer_made(stack, town)
    other = idle_driver(stack)
    replies = race(holding_trip(stack, trip), step, lambda: driver.answer(offer),
                   lambda: assign(stack, trip, other))
    assert [reply.status for reply in replies] == [200, 409][::step]
    winner, loser = [driver, other][::step]
    assert (rider.trip(trip)["driver_id"], loser.state()["stops"]) == (winner.id, [])


@EACH_ORDER
def test_start_against_the_riders_cancel(stack, town, step):
    rider, driver, trip = ride_in(stack, town, "arrived")
    replies = race(holding_trip(stack, trip), step, lambda: driver.act(trip, "start"),
                   lambda: rider.act(trip, "cancel"))
    assert [reply.refusal for reply in replies[::step]] == [
        (200, None), (409, "illegal_transition")]
    assert rider.trip(trip)["status"] == ("in_progress" if step == 1 else "canceled")


def test_a_decline_overtakes_an_accept_that_is_held_up(stack, town):
    rider, driver, trip, offer = offer_made(stack, town)
    with holding_trip(stack, trip) as queue:
        accepted = queue(lambda: driver.answer(offer))
        driver.answer(offer, "decline").expect(200)
    assert accepted.result().refusal == (409, "offer_answered")
    assert rider.trip(trip) == trip


def test_the_timer_overtakes_an_accept_that_is_held_up(stack, town):
    rider, driver, trip, offer = offer_made(stack, town)
    with holding_trip(stack, trip) as queue:
        accepted = queue(lambda: driver.answer(offer))
        stack.sql("UPDATE trips.offers SET expires_at = now() WHERE id = %s", offer["id"])
        eventually(lambda: driver.state()["offers"] == [])
    assert accepted.result().refusal == (409, "offer_expired")
    assert rider.trip(trip) == trip


def test_the_marker_refuses_a_latecomer_and_nothing_rests_on_it(stack):
    town = grab_town(stack)
    winner, loser = stack.driver(town), stack.driver(town)
    trip = stack.rider().book(town)
    lost = loser.await_offer(trip)
    winner.take(trip)
    marker = f"trip:taken:{lost['id']}"
    eventually(lambda: stack.redis().ttl(marker) > 0)

    # PostgreSQL would now say otherwise, so this answer is the marker's.
    stack.sql("UPDATE trips.offers SET refusal = 'offer_expired' WHERE id = %s", lost["id"])
    assert loser.answer(lost).refusal == (409, "offer_taken")
    assert stack.driver().answer(lost).refusal == (404, "not_found")
    stack.redis().delete(marker)
    assert loser.answer(lost).refusal == (409, "offer_expired")


def test_a_hang_up_cancels_nothing(stack, town):
    rider, driver, trip, offer = offer_made(stack, town)
    direct = driver.via(stack.url("trip-svc"))
    with holding_trip(stack, trip) as queue:
        sent = queue(lambda: direct.send("POST", f"/v1/offers/{offer['id']}/accept", key="k"))
        sent.result().close()
        direct.state()
    rider.await_status(trip, "accepted")
    assert driver.answer(offer, key="k").expect(200) == rider.trip(trip)


def test_a_step_that_waits_for_a_lock_holds_up_no_other_of_its_batch(stack, town):
    (_, slow, held), *others = (ride_in(stack, town, "accepted") for _ in range(12))
    with holding_trip(stack, held) as queue:
        waiting = queue(lambda: slow.act(held, "arrive"))
        replies = at_once([functools.partial(driver.act, trip, "arrive")
                           for _, driver, trip in others])
    assert [reply.expect(200)["id"] for reply in replies] == [trip["id"] for _, _, trip in others]
    assert waiting.result().expect(200)["status"] == "arrived"


def test_one_step_sent_many_times_at_once_is_taken_once(stack, town):
    _, driver, trip = ride_in(stack, town, "accepted")
    replies = at_once([functools.partial(driver.act, trip, "arrive")] * 20)
    assert collections.Counter(reply.status for reply in replies) == {200: 1, 409: 19}
    assert statuses(driver, trip) == ["searching", "accepted", "arrived"]
