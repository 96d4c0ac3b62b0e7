"""Idempotency keys. test_restarts.py has the repeats that span a restart."""
import json

from harness.locks import holding_bookings, holding_trip, in_order
from harness.rides import idle_driver, ride_in, statuses
from harness.waiting import at_once, eventually

MISMATCH = (422, "idempotency_mismatch")


def request(rider, town, key="key", **extras):
    return rider.post("/v1/ride-requests", rider.ride(town, **extras), key=key)


def trip_ids(rider):
    return [trip["id"] for trip in rider.get("/v1/trips").expect(200)["trips"]]


def test_the_same_ride_request_twice_in_turn(stack, town):
    rider = stack.rider()
    first = request(rider, town)
    trip = first.expect(201)
    assert request(rider, town).text == first.text

    rider.act(trip, "cancel").expect(200)
    stack.operator.delete(f"/v1/cities/{trip['city']}").expect(204)
    respaced = json.dumps(rider.ride(town), indent=2, sort_keys=True).encode()
    assert rider.post("/v1/ride-requests", respaced, key="key").expect(201) == trip
    assert trip_ids(rider) == [trip["id"]]


def test_the_same_ride_request_many_times_at_once(stack, town):
    rider = stack.rider()
    trips = [reply.expect(201) for reply in at_once([lambda: request(rider, town)] * 20)]
    assert trips == [trips[0]] * 20
    assert trip_ids(rider) == [trips[0]["id"]]


def test_a_twin_waits_for_the_first_request_to_commit(stack, town):
    rider = stack.rider()
    first, twin, other = in_order(holding_bookings(stack, rider), lambda: request(rider, town),
                                  lambda: request(rider, town),
                                  lambda: request(rider, town, seats=2))
    assert twin.expect(201) == first.expect(201)
    assert other.refusal == MISMATCH


def test_requests_under_different_keys_at_once_book_one_ride(stack, town):
    rider = stack.rider()
    replies = at_once([lambda key=key: request(rider, town, key) for key in "abcdef"])
    assert sorted(reply.refusal for reply in replies) == [(201, None)] + [(409, "rider_busy")] * 5


def test_a_key_fits_one_request_only(stack, town):
    rider = stack.rider()
    trip = request(rider, town).expect(201)
    assert request(rider, town, note="Another").refusal == MISMATCH
    assert rider.act(trip, "cancel", key="key").refusal == MISMATCH
    rider.act(trip, "cancel", key="cancel").expect(200)
    assert request(rider, town, "cancel").refusal == MISMATCH

    second = rider.book(town)
    assert rider.act(second, "cancel", key="cancel").refusal == MISMATCH
    assert rider.trip(second) == second


def test_keys_are_per_caller(stack, town):
    riders = [stack.rider(), stack.rider()]
    trips = [request(rider, town).expect(201) for rider in riders]
    assert [trip["rider_id"] for trip in trips] == [rider.id for rider in riders]
    namesake = stack.driver(town, riders[0].id)
    namesake.answer(eventually(lambda: namesake.state()["offers"])[0], key="key").expect(200)


def test_a_refusal_does_not_use_up_its_key(stack, town):
    _, driver, trip = ride_in(stack, town, "accepted")
    assert driver.act(trip, "start", key="start").refusal == (409, "illegal_transition")
    driver.act(trip, "arrive").expect(200)
    driver.act(trip, "start", key="start").expect(200)


def test_every_step_repeats_its_first_reply_whatever_came_after(stack, town):
    rider, decliner, driver = stack.rider(), stack.driver(town), idle_driver(stack)
    trip = rider.book(town)
    declined = decliner.await_offer(trip)
    done = []

    def step(call):
        done.append((call, call().expect(200)))

    step(lambda: decliner.answer(declined, "decline", key="a"))
    quitter = stack.driver(town)
    accepted = quitter.await_offer(trip)
    step(lambda: quitter.answer(accepted, key="a"))
    step(lambda: quitter.act(trip, "cancel", key="b"))
    step(lambda: stack.operator.act(trip, "assign", {"driver_id": driver.id}, key=trip["id"]))
    for action in ("arrive", "start", "complete"):
        step(lambda action=action: driver.act(trip, action, key=action))

    for call, first in done:
        assert call().expect(200) == first
    assert driver.act(trip, "start", {}, key="start").expect(200)["status"] == "in_progress"
    assert len(rider.events(trip)) == 7


def test_twin_steps_at_once_apply_once(stack, town):
    rider, driver, trip = ride_in(stack, town, "accepted")
    first, twin = in_order(holding_trip(stack, trip),
                           *[lambda: driver.act(trip, "cancel", key="key")] * 2)
    assert twin.expect(200) == first.expect(200)
    assert statuses(rider, trip) == ["searching", "accepted", "searching"]


def test_a_key_lasts_a_day_and_is_then_forgotten(stack, town):
    kept, forgotten = stack.rider(), stack.rider()
    trips = [request(rider, town).expect(201) for rider in (kept, forgotten)]
    for rider, age in ((kept, "24 hours"), (forgotten, "26 hours")):
        stack.sql("UPDATE trips.idempotency_keys SET created_at = now() - %s::interval "
                  "WHERE caller = %s", age, f"rider {rider.id}")
    eventually(lambda: request(forgotten, town).refusal == (409, "rider_busy"))
    assert request(kept, town).expect(201) == trips[0]


def test_a_key_is_printable_and_of_bounded_length(stack, town):
    rider = stack.rider()
    for key in ("k" * 256, "clé"):
        assert request(rider, town, key).refusal == (422, "invalid_input")
    key = "'\\\"".ljust(255, "k")
    assert request(rider, town, key).expect(201) == request(rider, town, key).expect(201)
