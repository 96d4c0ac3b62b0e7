"""Ride requests: who may make one, for where, and what is refused."""
import urllib.parse

import pytest

from harness.people import Rider, shifted
from harness.rides import ride_in
from harness.waiting import eventually

ROUTES = ["/v1/quotes", "/v1/ride-requests"]
AWKWARD = ["'); DROP TABLE trips.trips; --", '"},{"role":"operator"\\', "%s%n $1 {a} *?/#&+",
           "a\r\n\r\nevent: status\ndata: {}\n\n", "NULL", "🚕 Ünï \u202e\u2028\x01"]


def wrong_fields(reply):
    assert reply.refusal == (422, "invalid_input")
    return sorted(error["field"] for error in reply.json["errors"])


@pytest.mark.parametrize("route", ROUTES)
def test_the_pickup_must_be_in_a_city_and_the_dropoff_need_not(stack, town, route):
    rider, outside = stack.rider(), shifted(town, north_m=30000)
    reply = rider.post(route, {"pickup": outside, "dropoff": town})
    assert reply.refusal == (422, "outside_service_area")
    too_far = rider.post(route, rider.ride(town, dropoff=shifted(town, 1.1e6)))
    assert too_far.refusal == (422, "outside_service_area") and "drop-off" in too_far.json["detail"]
    assert rider.post(route, {"pickup": town, "dropoff": outside}).status in (200, 201)


@pytest.mark.parametrize("route", ROUTES)
def test_every_wrong_field_is_named(stack, town, route):
    rider = stack.rider()
    body = {"pickup": {"lat": 91, "lon": "0"}, "seats": 0, "vehicle_class": "tank", "fare": 1}
    assert wrong_fields(rider.post(route, body)) == [
        "dropoff", "fare", "pickup.lat", "pickup.lon", "seats", "vehicle_class"]
    assert wrong_fields(rider.post(route, rider.ride(town, note="é" * 251))) == ["note"]
    assert rider.get("/v1/trips").expect(200)["trips"] == []


def test_only_an_operator_books_for_somebody_else(stack, town):
    rider, body = stack.rider(), Rider.ride(town)
    for_rider = {**body, "rider_id": rider.id}
    assert stack.rider().post("/v1/ride-requests", for_rider).refusal == (403, "forbidden")
    assert stack.driver().post("/v1/ride-requests", body).refusal == (403, "forbidden")
    assert wrong_fields(stack.operator.post("/v1/ride-requests", body)) == ["rider_id"]

    trip = stack.operator.post("/v1/ride-requests", for_rider).expect(201)
    assert rider.get("/v1/trips/current").expect(200) == trip
    assert stack.operator.events(trip)[0]["actor_id"] == stack.operator.id


@pytest.mark.parametrize("status", ["searching", "accepted", "arrived", "in_progress"])
def test_a_rider_has_one_ride_under_way(stack, town, status):
    rider, _, trip = ride_in(stack, town, status)
    assert rider.post("/v1/ride-requests", rider.ride(town)).refusal == (409, "rider_busy")
    stack.operator.act(trip, "cancel").expect(200)
    assert rider.get("/v1/trips/current").refusal == (404, "not_found")
    assert rider.book(town)["id"] != trip["id"]


@pytest.mark.parametrize("text", AWKWARD)
def test_awkward_text_stays_text(stack, town, text):
    rider, driver, operator = stack.rider("r" + text), stack.driver(town, text), stack.operator
    driver.put("/v1/drivers/me", {"online": True, "vehicle": {"description": text}}).expect(200)
    trip = driver.take(rider.book(town, note=text))
    assert (trip["rider_id"], trip["driver_id"], trip["note"]) == (rider.id, text, text)
    assert trip["vehicle"]["description"] == text
    assert operator.get("/v1/trips", driver_id=text).expect(200)["trips"] == [trip]
    in_path = urllib.parse.quote(text, safe="")
    assert operator.get(f"/v1/drivers/{in_path}").expect(200)["trips"][0]["id"] == trip["id"]
    assert rider.get(f"/v1/trips/{in_path}").refusal == (404, "not_found")
    assert driver.post(f"/v1/offers/{in_path}/accept").refusal == (404, "not_found")

    driver.act(trip, "cancel", {"reason": text}).expect(200)
    eventually(lambda: operator.nearby_ids(town) == [text])
    stack.driver(shifted(town, 900)).await_offer(trip)
    rider.act(trip, "cancel").expect(200)
    with operator.stream(f"/v1/trips/{trip['id']}/stream") as stream:
        assert [event.data.get("reason") for event in stream] == [None, None, text, None]


def test_text_that_postgres_cannot_store_is_refused(stack, town):
    rider = stack.rider()
    for note in ("a\x00b", "\ud800"):
        assert rider.post("/v1/ride-requests", rider.ride(town, note=note)).status == 400
    trip_svc = rider.via(stack.url("trip-svc"))
    for target in ("/v1/trips/%00", "/v1/trips/%ff", "/v1/trips?city=%00"):
        assert trip_svc.get(target).refusal == (400, "malformed_request")


def test_internal_routes_are_for_services_and_not_behind_nginx(stack):
    service = type(stack.operator)(stack.url(), stack.token("service", "test"), "test")
    for name in ("trips", "replays", "rounds", "offers"):
        assert service.post(f"/internal/{name}", {}).refusal == (404, "not_found")
        reply = stack.operator.via(stack.url("trip-svc")).post(f"/internal/{name}", {})
        assert reply.refusal == (403, "forbidden")
