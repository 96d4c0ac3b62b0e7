"""An operator suspends a person."""
from harness.people import Operator, shifted
from harness.rides import offered, ride_in
from harness.waiting import eventually

PROMISED_S = 2


def suspend(stack, person, **body):
    return stack.operator.put(f"/v1/suspensions/{person.id}", body).expect(200)


def lift(stack, person):
    return stack.operator.delete(f"/v1/suspensions/{person.id}")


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
