"""One act counts once, and lands on what it was meant for."""
import datetime

import pytest

from harness.market import new_sale, order, remaining
from harness.people import Operator, shifted
from harness.rides import assign, idle_driver, ride_in, set_online
from harness.waiting import at_once

CALLER = {"name": "Ana", "phone": "+1 555 0100"}


def test_taking_off_a_driver_who_has_just_been_replaced_is_refused(stack, town):
    _, first, trip = ride_in(stack, town, "accepted")
    second, slow = idle_driver(stack), stack.person(Operator)
    stack.operator.act(trip, "unassign").expect(200)
    assign(stack, trip, second).expect(200)
    for body in (None, {"driver_id": first.id}, {"version": trip["version"]}):
        assert slow.act(trip, "unassign", body).refusal == (409, "trip_changed")
    assert slow.act(trip, "unassign", {"driver_id": second.id}).expect(200)["driver_id"] is None


def test_any_step_can_name_the_version_that_it_was_meant_for(stack, town):
    rider, driver, trip = ride_in(stack, town, "accepted")
    arrived = driver.act(trip, "arrive", {"version": trip["version"]}).expect(200)
    assert rider.act(trip, "cancel", {"version": trip["version"]}).refusal == (409, "trip_changed")
    assert rider.trip(trip) == arrived


@pytest.mark.parametrize("kind", ["order", "booking", "caller"])
def test_a_second_tap_under_a_new_key_books_nothing(stack, town, kind):
    later = datetime.datetime.now().astimezone() + datetime.timedelta(hours=2)
    rider = stack.rider()
    body = rider.ride(town, **{
        "order": {"product": "delivery", "order": {"merchant_id": stack.merchant().id}},
        "booking": {"pickup_at": later.isoformat()}, "caller": {"passenger": CALLER}}[kind])
    person = stack.operator if kind == "caller" else rider
    replies = at_once([lambda key=key: person.post("/v1/ride-requests", body, key=key + rider.id)
                       for key in "abc"])
    assert sorted(reply.refusal[0] for reply in replies) == [201, 409, 409]
    assert {reply.json["code"] for reply in replies if reply.status == 409} == {"just_booked"}
    other = {**body, "dropoff": shifted(town, 2000)}
    person.post("/v1/ride-requests", other, key="d" + rider.id).expect(201)


def test_a_second_tap_under_a_new_key_orders_nothing(stack):
    sale, buyer = new_sale(stack, per_buyer_limit=5), stack.rider()
    replies = at_once([lambda key=key: order(buyer, sale, key) for key in "abc"])
    assert sorted(reply.refusal for reply in replies) == [(201, None), *2 * [(409, "just_booked")]]
    order(buyer, sale, "d", quantity=2).expect(201)
    assert remaining(stack.operator, sale) == 7


def test_a_callers_name_is_never_an_account(stack, town):
    rider, driver = stack.rider(), stack.driver(town)
    body = rider.ride(town, passenger={**CALLER, "name": rider.id})
    quote = stack.operator.post("/v1/quotes", body).expect(200)
    trip = stack.operator.post("/v1/ride-requests", {**body, "quote_id": quote["id"]}).expect(201)
    assert rider.get("/v1/trips").expect(200)["trips"] == []
    assert rider.act(trip, "cancel").status == 404
    assert "passenger" not in driver.await_offer(trip)
    assert driver.take(trip)["passenger"] == body["passenger"]
    namesake = stack.operator.post("/v1/ride-requests", body).expect(201)
    assert namesake["rider_id"] != trip["rider_id"]
    for text, count in ((rider.id.upper(), 2), ("1-555-0100", 2), ("Nobody", 0)):
        found = stack.operator.get("/v1/trips", passenger=text, city=trip["city"]).expect(200)
        assert len(found["trips"]) == count


def test_an_alarm_that_has_grown_since_it_was_read_stays_open_with_every_note(stack):
    rider = stack.rider()
    first = rider.post("/v1/sos", {"note": "By mistake"}).expect(201)
    second = rider.post("/v1/sos", {"note": "He has a knife"}).expect(201)
    assert second["note"] == "He has a knife\nBy mistake"
    path = f"/v1/alarms/{first['id']}/close"
    assert stack.operator.post(path, {"version": first["version"]}).refusal == (
        409, "alarm_changed")
    stack.operator.post(path, {"version": second["version"]}).expect(200)


@pytest.mark.parametrize("path, body", [
    ("/v1/webhooks", {"url": "https://receiver.invalid/", "events": ["sos"]}),
    ("/v1/trackers", {"driver_id": "cab-17"})])
def test_a_second_tap_gets_the_first_webhook_or_tracker(stack, path, body):
    operator = stack.person(Operator)
    first, second = at_once([lambda key=key: operator.post(path, body, key=key).expect(201)
                             for key in "ab"])
    for made in {first["id"], second["id"]}:
        operator.delete(f"{path}/{made}")
    assert first == second


def test_sending_a_record_again_loses_nothing_of_it(stack):
    driver = stack.driver()
    shown = set_online(driver, plate="AB 123", features=["wheelchair"])
    assert driver.put("/v1/drivers/me", shown).expect(200) == shown
    for body in ({"reason": "Fraud"}, {}):
        assert stack.operator.put(f"/v1/suspensions/{driver.id}", body).json["reason"] == "Fraud"
