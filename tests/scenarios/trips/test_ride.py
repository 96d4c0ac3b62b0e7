"""One ride, from the quote to the drop-off."""
from harness.people import shifted
from harness.waiting import eventually


def test_a_ride_runs_from_quote_to_drop_off(stack, town):
    rider, driver = stack.rider(), stack.driver(shifted(town, east_m=500))
    quote = rider.post("/v1/quotes", rider.ride(town)).expect(200)
    trip = rider.book(town, quote_id=quote["id"], note="By the blue door")
    assert (trip["status"], trip["fare"], trip["driver_id"]) == ("searching", quote["fare"], None)

    offer = driver.await_offer(trip)
    assert (offer["pickup"], offer["fare"]) == (town, quote["fare"])
    assert offer["pickup_distance_m"] == 500
    accepted = driver.answer(offer).expect(200)
    assert (accepted["driver_id"], accepted["note"]) == (driver.id, "By the blue door")
    assert [stop["kind"] for stop in driver.state()["stops"]] == ["pickup", "dropoff"]
    in_hand = [{"id": trip["id"], "status": "accepted", "version": 2}]
    eventually(lambda: driver.report()["trips"] == in_hand)
    assert stack.operator.nearby(town) == []

    for action in ("arrive", "start", "complete"):
        driver.step(trip, action).expect(200)
    assert [event["status"] for event in rider.events(trip)] == [
        "searching", "accepted", "arrived", "in_progress", "completed"]
    assert driver.state()["stops"] == []
    eventually(lambda: stack.operator.nearby_ids(trip["dropoff"]) == [driver.id])
