"""An operator suspends a person."""
import pytest

from harness import market
from harness.people import Operator, shifted
from harness.rides import idle_driver, offered, ride_in
from harness.waiting import eventually

PROMISED_S = 2


def suspend(stack, person, **body):
    return stack.operator.put(f"/v1/suspensions/{person.id}", body).expect(200)


def lift(stack, person):
    return stack.operator.delete(f"/v1/suspensions/{person.id}")


def suspend_and_wait(stack, person):
    """Until every daemon that has routes for a suspended person has heard."""
    suspend(stack, person)
    for path in "/v1/cities", "/v1/trips", "/v1/payments":
        eventually(lambda: person.get(path).refusal == (403, "suspended"))


def test_every_daemon_refuses_a_cached_token_in_every_role_until_it_is_lifted(stack, town):
    rider = stack.rider()
    driver = stack.driver(name=rider.id)

    def answers():
        return {rider.get("/v1/places", **town).refusal, rider.get("/v1/trips").refusal,
                rider.post("/v1/quotes", rider.ride(town)).refusal,
                driver.post("/v1/locations", town).refusal}

    assert answers() == {(200, None)}
    record = suspend(stack, rider, reason="Fraud")
    assert (record["reason"], record["suspended_by"]) == ("Fraud", stack.operator.id)
    eventually(lambda: answers() == {(403, "suspended")}, PROMISED_S)

    assert lift(stack, rider).expect(200) == record
    assert lift(stack, rider).refusal == (404, "not_found")
    eventually(lambda: answers() == {(200, None)})


def test_a_suspended_driver_loses_their_offer_and_leaves_search(stack, town):
    driver, other = stack.driver(town), stack.driver(shifted(town, 900))
    trip = stack.rider().book(town)
    offer = driver.await_offer(trip)
    suspend(stack, driver)
    assert driver.answer(offer).status in (403, 409)
    other.take(trip)
    assert offered(stack, trip) == [driver.id, other.id]
    eventually(lambda: stack.operator.nearby(town) == [])

    lift(stack, driver).expect(200)
    eventually(lambda: stack.operator.nearby_ids(town) == [driver.id])


def test_nobody_books_for_a_suspended_rider(stack, town):
    rider = stack.rider()
    suspend(stack, rider)
    reply = stack.operator.post("/v1/ride-requests", rider.ride(town, rider_id=rider.id))
    assert reply.refusal == (409, "rider_suspended")


def test_a_trip_in_hand_is_left_for_the_operator_to_end(stack, town):
    rider, driver, trip = ride_in(stack, town, "in_progress")
    suspend(stack, driver)
    assert rider.trip(trip) == trip
    stack.operator.act(trip, "complete").expect(200)


def test_a_rider_who_is_suspended_mid_ride_can_call_for_help_and_pay(stack, town):
    rider, driver, trip = ride_in(stack, town, "in_progress")
    held = market.order(rider, market.new_sale(stack)).expect(201)
    suspend_and_wait(stack, rider)
    assert rider.act(trip, "sos").expect(201)["trip_id"] == trip["id"]
    assert rider.get("/v1/trips/current").expect(200)["id"] == trip["id"]
    driver.act(trip, "complete").expect(200)

    assert rider.trip(trip)["status"] == "completed"
    owed = rider.get(f"/v1/trips/{trip['id']}/receipt").expect(200)["total"]
    assert "manual" in rider.get("/v1/payments/providers").expect(200)["providers"]
    payment = rider.post("/v1/payments", {"trip_id": trip["id"]}).expect(201)
    assert rider.get(f"/v1/payments/{payment['id']}").expect(200)["amount"] == owed
    assert rider.get("/v1/payments", trip_id=trip["id"]).expect(200)["payments"] == [payment]
    for refused in (rider.post("/v1/payments", {"order_id": held["id"]}),
                    rider.act(trip, "rating", {"stars": 1})):
        assert refused.refusal == (403, "suspended")


def test_a_suspended_operator_gets_none_of_a_riders_exceptions(stack, town):
    _, _, trip = ride_in(stack, town, "completed")
    colleague = stack.person(Operator)
    suspend_and_wait(stack, colleague)
    for reply in (colleague.get(f"/v1/trips/{trip['id']}"),
                  colleague.post("/v1/payments", {"trip_id": trip["id"]})):
        assert reply.refusal == (403, "suspended")


def test_a_suspended_drivers_meter_runs_until_the_rider_is_out(stack, town):
    _, driver, trip = ride_in(stack, town, "in_progress")
    eventually(lambda: driver.report(town)["trips"])
    suspend_and_wait(stack, driver)
    there = shifted(town, north_m=15)
    assert driver.report(there)["offers"] == []
    assert driver.act(trip, "sos").expect(201)["position"] == there

    def stored_fixes():
        export = stack.operator.get(f"/v1/people/{driver.id}/export", part="trails").expect(200)
        return [fix["lat"] for item in export["items"] for fix in item["fixes"]]
    eventually(lambda: pytest.approx(there["lat"], abs=1e-6) in stored_fixes())

    stack.operator.act(trip, "complete").expect(200)
    eventually(lambda: driver.post("/v1/locations", there).refusal == (403, "suspended"))
    assert stack.operator.nearby(town) == []


def test_a_suspended_driver_who_has_nobody_aboard_falls_silent_and_so_loses_the_trip(stack, town):
    _, driver, _ = ride_in(stack, town, "accepted")
    suspend_and_wait(stack, driver)
    assert driver.post("/v1/locations", town).refusal == (403, "suspended")


def test_suspending_an_id_that_nobody_has_used_says_so(stack, town):
    mistyped = stack.rider()
    record = suspend(stack, mistyped)
    assert record["seen"] is False and "Nobody of that id has been seen" in record["notice"]
    assert suspend(stack, mistyped) == record
    eventually(lambda: mistyped.get("/v1/trips").refusal == (403, "suspended"))

    rider, colleague = ride_in(stack, town, "canceled")[0], stack.person(Operator)
    colleague.delete("/v1/suspensions/nobody").expect(404)
    for person in rider, colleague, idle_driver(stack), stack.driver(town):
        record = suspend(stack, person)
        assert record["seen"] is True and "notice" not in record


def test_operators_suspend_each_other_but_not_themselves(stack):
    colleague = stack.person(Operator)
    for person in (colleague, stack.rider(), stack.driver()):
        assert person.put(f"/v1/suspensions/{person.id}").refusal == (403, "forbidden")
    suspend(stack, colleague)
    eventually(lambda: colleague.get("/v1/suspensions").refusal == (403, "suspended"))
    assert colleague.delete(f"/v1/suspensions/{colleague.id}").refusal == (403, "suspended")


def test_suspending_one_as_another_is_lifted_is_noticed(stack):
    first, second = stack.rider(), stack.rider()
    suspend(stack, first)
    eventually(lambda: first.get("/v1/trips").status == 403)
    lift(stack, first).expect(200)
    suspend(stack, second)
    eventually(lambda: [each.get("/v1/trips").status for each in (first, second)] == [200, 403])
