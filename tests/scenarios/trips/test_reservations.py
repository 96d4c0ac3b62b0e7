"""Drivers who are reserved for bookings, and pairs whom a low rating keeps apart."""
import json

import pytest

from harness.locks import holding_driver, holding_trip, in_order
from harness.market import moment
from harness.people import TARIFF, shifted
from harness.privacy import age, all_stored, erase, exported
from harness.rides import (assign, await_round, idle_driver, offered, plan_of, receipt_of, ride_in,
                           set_online)
from harness.waiting import eventually

HOUR = 3600


def book(rider, town, hours=2, **extras):
    return rider.book(town, pickup_at=moment(hours * HOUR), **extras)


def claimed(stack, town, driver, hours=2, **extras):
    rider = stack.rider()
    return rider, driver.act(book(rider, town, hours, **extras), "claim").expect(200)


def listed(driver, **query):
    return [each["id"] for each in driver.get("/v1/bookings", **query).expect(200)["bookings"]]


def holder(stack, trip):
    return stack.operator.trip(trip).get("reserved_driver_id")


def deadline(stack, trip):
    return stack.sql("SELECT deadline_at, status_since FROM trips.trips WHERE id = %s", trip["id"])


def release(stack, trip):
    """Starts the search hours early, so that the matcher makes no offer of its own."""
    stack.sql("UPDATE trips.trips SET deadline_at = now() WHERE id = %s", trip["id"])
    stack.operator.await_status(trip, "searching")


def offer_as_booked(stack, trip, driver):
    match = {"reason": "booked", "pickup_eta_s": 60, "nearest_eta_s": 60, "candidates": 1,
             "travel": "estimate"}
    proposals = json.dumps({"proposals": [{"trip_id": trip["id"], "drivers": [
        {"id": driver.id, "distance_m": 100, "match": match}]}]})
    eventually(lambda: stack.sql("SELECT trips.offers_create(%s)", proposals)
               and offered(stack, trip))
    return driver.state()["offers"][0]


def in_round(stack, trip):
    """The trip as a round reads it, in a transaction that is never committed."""
    with stack.database() as database, database.cursor() as cursor:
        cursor.execute("""
            INSERT INTO trips.leases VALUES (%s, 'test', 'infinity')
            ON CONFLICT (city) DO UPDATE SET holder = 'test';
            UPDATE trips.trips SET paused_until = NULL WHERE id = %s;
            SELECT body FROM trips.round_read('{"holder": "test", "limit": 500, "after": ""}')""",
                       (trip["city"], trip["id"]))
        return next(each for each in cursor.fetchone()[0]["trips"] if each["id"] == trip["id"])


def test_a_driver_lists_what_they_could_claim_soonest_first_and_without_doorsteps(stack, town):
    driver, door = stack.driver(), shifted(town, 123, 234)
    late, soon = (book(stack.rider(), door, hours, note="Ring twice") for hours in (9, 3))
    book(stack.rider(), town, seats=6)
    book(stack.rider(driver.id), town)
    claimed(stack, town, stack.driver())
    page = driver.get("/v1/bookings", city=soon["city"], limit=1).expect(200)
    shown, = page["bookings"]
    assert (shown["id"], shown["pickup"], shown["fare"]) == (soon["id"], town, soon["fare"])
    assert not {"rider_id", "note"} & set(shown)
    assert listed(driver, city=soon["city"], after=page["next"]) == [late["id"]]
    assert driver.get(f"/v1/trips/{soon['id']}").refusal == (404, "not_found")
    assert driver.get("/v1/bookings").refusal == (422, "invalid_input")

    driver.act(late, "claim").expect(200)
    assert listed(driver, city=soon["city"]) == [soon["id"]]
    mine, = driver.get("/v1/bookings", mine="true").expect(200)["bookings"]
    assert (mine["pickup"], driver.state()["bookings"]) == (door, [mine])
    assert driver.put("/v1/drivers/me", driver.state()).expect(200)["bookings"] == [mine]


def test_claiming_and_giving_back_change_nothing_but_the_reservation(stack, town):
    rider, driver = stack.rider(), stack.driver()
    trip = book(rider, town)
    before = deadline(stack, trip)
    held = driver.act(trip, "claim", key="claim").expect(200)
    assert (held["reserved_driver_id"], held["driver_id"]) == (driver.id, None)
    assert held["reserved_vehicle"] == driver.state()["vehicle"]
    assert driver.act(trip, "claim", key="claim").expect(200) == rider.trip(trip) == held
    assert plan_of(stack, driver)["booking"] == {
        "trip_id": trip["id"], "place": town, "in_s": pytest.approx(2 * HOUR, abs=60)}
    assert driver.act(trip, "arrive").refusal == (409, "illegal_transition")

    for _ in range(2):
        assert driver.act(trip, "cancel", key="back").expect(200) == {**trip, "version": 3}
    for action in ("cancel", "claim"):
        assert driver.act(trip, action).refusal == (404, "not_found")
    assert [(event["action"], event["status"]) for event in rider.events(trip)] == [
        ("request", "scheduled"), ("reserve", "scheduled"), ("unreserve", "scheduled")]
    assert deadline(stack, trip) == before
    assert "booking" not in plan_of(stack, driver)


def test_webhooks_tell_of_reservations_by_name(stack, town):
    """The sink is added in a transaction that is never committed."""
    trip, driver = book(stack.rider(), town), stack.driver()
    with stack.database() as database, database.cursor() as cursor:
        cursor.execute("INSERT INTO trips.sinks (id, kind, events)"
                       " VALUES (gen_random_uuid(), 'webhook', '{trip}') RETURNING id")
        sink = cursor.fetchone()
        for action in ("reserve", "cancel"):
            cursor.execute("SELECT trips.trip_apply(%s)", [json.dumps(
                {"action": action, "trip_id": trip["id"],
                 "caller": {"role": "driver", "id": driver.id}})])
        cursor.execute("SELECT type FROM trips.deliveries WHERE sink_id = %s ORDER BY id", sink)
        assert cursor.fetchall() == [("trip.reserved",), ("trip.unreserved",)]


def test_an_operator_reserves_a_suitable_driver_even_if_offline(stack, town):
    rider, driver, suspended = stack.rider(), stack.driver(), idle_driver(stack)
    trip = book(rider, town, seats=5)
    set_online(driver, False, seats=6)
    stack.operator.put(f"/v1/suspensions/{suspended.id}").expect(200)
    for other, code in [(stack.driver(), "driver_unavailable"), (suspended, "driver_unavailable"),
                        (idle_driver(stack, rider.id), "driver_unavailable"),
                        (idle_driver(stack), "vehicle_unsuitable")]:
        assert assign(stack, trip, other).refusal == (409, code)
    assert stack.operator.act(trip, "unassign").refusal == (409, "illegal_transition")
    assert assign(stack, trip, driver).expect(200)["reserved_driver_id"] == driver.id
    assert stack.operator.act(trip, "unassign", {"driver_id": "x"}).refusal == (409, "trip_changed")
    assert stack.operator.act(trip, "unassign").expect(200) == {**trip, "version": 3}


def test_a_booking_that_takes_bids_cannot_be_reserved(stack):
    driver, trip = idle_driver(stack), book(stack.rider(), stack.operator.new_town(mode="bid"))
    assert listed(driver, city=trip["city"]) == []
    assert driver.act(trip, "claim").refusal == (404, "not_found")
    assert assign(stack, trip, driver).refusal == (409, "illegal_transition")


def test_of_two_drivers_who_race_the_first_wins(stack, town):
    trip, first, second = book(stack.rider(), town), stack.driver(), stack.driver()
    won, lost = in_order(holding_trip(stack, trip), lambda: first.act(trip, "claim"),
                         lambda: second.act(trip, "claim"))
    assert (won.status, lost.refusal) == (200, (409, "booking_taken"))
    assert holder(stack, trip) == first.id


def test_a_driver_cannot_hold_bookings_that_overlap_even_in_a_race(stack, town):
    driver = idle_driver(stack)
    one, close, apart = (book(stack.rider(), town, hours) for hours in (3, 2.6, 4))
    won, lost = in_order(holding_driver(stack, driver), lambda: driver.act(one, "claim"),
                         lambda: assign(stack, close, driver))
    assert (won.status, lost.refusal) == (200, (409, "bookings_overlap"))
    assert listed(driver, city=one["city"]) == [apart["id"]]


def test_a_driver_holds_at_most_twenty(stack, town):
    driver = stack.driver()
    for number in range(20):
        claimed(stack, town, driver, 7 + number)
    assert driver.act(book(stack.rider(), town), "claim").refusal == (409, "limit_reached")
    assert "booking" not in plan_of(stack, driver)


def test_a_vehicle_that_does_not_suit_and_a_suspension_free_bookings(stack, town):
    driver = stack.driver()
    set_online(driver, seats=6)
    (_, small), large = claimed(stack, town, driver), book(stack.rider(), town, 4, seats=6)
    claim, change = in_order(holding_driver(stack, driver), lambda: driver.act(large, "claim"),
                             lambda: set_online(driver, seats=4))
    assert (claim.status, [each["id"] for each in change["bookings"]]) == (200, [small["id"]])
    stack.operator.put(f"/v1/suspensions/{driver.id}").expect(200)
    assert listed(stack.driver(), city=small["city"]) == [small["id"]]
    assert holder(stack, large) is None


def test_the_rider_cancels_for_nothing_and_the_driver_is_told(stack):
    tariff = {**TARIFF, "cancellation_fee": 400, "free_cancel_s": 0}
    driver = stack.driver()
    rider, trip = claimed(stack, stack.operator.new_town({"tariff": tariff}), driver)
    eventually(lambda: not stack.sql("SELECT 1 FROM trips.outbox WHERE driver_id = %s", driver.id))
    with driver.stream("/v1/drivers/me/stream") as stream:
        stream.until(lambda event: event.data["bookings"])
        rider.act(trip, "cancel").expect(200)
        stream.until(lambda event: not event.data["bookings"])
    assert (driver.trip(trip)["status"], receipt_of(rider, trip)) == ("canceled", {})


def test_the_round_names_the_reserved_driver_until_somebody_takes_the_trip(stack, town):
    driver = stack.driver()
    _, trip = claimed(stack, town, driver)
    release(stack, trip)
    read = in_round(stack, trip)
    assert read["reserved"] == driver.id and driver.id not in read["excluded"]
    set_online(driver, False)
    assert (in_round(stack, trip)["reserved"], holder(stack, trip)) == (None, driver.id)
    assert "reserved_driver_id" not in assign(stack, trip, idle_driver(stack)).expect(200)
    assert driver.state()["bookings"] == []


@pytest.mark.parametrize("answer", ["accept", "decline", "lapse", "cancel"])
def test_the_offer_is_exclusive_and_any_answer_ends_the_reservation(stack, answer):
    driver = stack.driver()
    _, trip = claimed(stack, stack.operator.new_town(mode="grab"), driver)
    release(stack, trip)
    offer, before = offer_as_booked(stack, trip, driver), deadline(stack, trip)
    assert stack.sql("SELECT exclusive FROM trips.offers WHERE id = %s", offer["id"]) == [(True,)]
    if answer == "lapse":
        stack.sql("UPDATE trips.offers SET expires_at = now() WHERE id = %s", offer["id"])
    else:
        reply = driver.act(trip, answer) if answer == "cancel" else driver.answer(offer, answer)
        reply.expect(200)
    eventually(lambda: not driver.state()["offers"])
    assert holder(stack, trip) is None
    if answer == "accept":
        assert driver.trip(trip)["driver_id"] == driver.id
    else:
        assert driver.id in in_round(stack, trip)["excluded"] and deadline(stack, trip) == before


def test_a_reserved_driver_is_exported_and_leaves_nothing_when_erased(stack, town):
    driver = stack.driver()
    (rider, canceled), (_, kept) = claimed(stack, town, driver), claimed(stack, town, driver, 4)
    rider.act(canceled, "cancel", key="key").expect(200)
    assert erase(stack, driver).refusal == (409, "person_busy")
    driver.act(kept, "cancel", {"reason": "Dentist"}).expect(200)
    steps = exported(driver, "profile")[0]["matching"]["reservations"]
    assert [step["reason"] for step in steps] == [None, None, "Dentist"]
    erase(stack, driver).expect(200)
    eventually(lambda: driver.id not in all_stored(stack))


def rate(person, trip, stars):
    return person.act(trip, "rating", {"stars": stars}).expect(201)


@pytest.mark.parametrize("side", ["rider", "driver"])
def test_a_low_rating_keeps_a_pair_apart(stack, town, side):
    rider, driver, done = ride_in(stack, town, "completed")
    rater, rated = (rider, driver) if side == "rider" else (driver, rider)
    booking, (_, anothers) = book(rider, town), claimed(stack, town, driver, 4)
    driver.act(booking, "claim").expect(200)
    driver.report(town)
    trip = rider.book(town)
    offer = driver.await_offer(trip)
    rate(rated, done, 3)
    assert holder(stack, booking) == driver.id

    rate(rater, done, 2)
    assert driver.answer(offer).refusal == (409, "offer_taken")
    assert listed(driver, mine="true") == [anothers["id"]]
    assert listed(driver, city=booking["city"]) == []
    assert driver.act(booking, "claim").refusal == (404, "not_found")
    assert "reason" not in rider.events(booking)[-1]
    assert [len(exported(each, "profile")[0]["separations"]) for each in (rater, rated)] == [1, 0]
    await_round(stack)
    assert offered(stack, trip) == [driver.id]
    assert assign(stack, trip, driver).expect(200)["driver_id"] == driver.id


def test_a_rating_stops_a_claim_that_races_it_but_an_operator_overrules_it(stack, town):
    rider, driver, done = ride_in(stack, town, "completed")
    booking = book(rider, town)
    _, claim = in_order(holding_driver(stack, driver), lambda: rate(rider, done, 1),
                        lambda: driver.act(booking, "claim"))
    assert claim.refusal == (404, "not_found")
    assign(stack, booking, driver).expect(200)
    release(stack, booking)
    driver.answer(offer_as_booked(stack, booking, driver)).expect(200)


@pytest.mark.parametrize("side", [0, 1], ids=["rider", "driver"])
def test_erasing_either_deletes_the_pair(stack, town, side):
    *pair, done = ride_in(stack, town, "completed")
    rate(pair[0], done, 1)
    age(stack, done)
    erase(stack, pair[side], write_off=True).expect(200)
    assert not stack.sql("SELECT 1 FROM trips.separations WHERE rider_id = %s OR driver_id = %s",
                         pair[0].id, pair[1].id)
