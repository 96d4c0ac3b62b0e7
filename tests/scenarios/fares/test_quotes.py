"""Quotes: what they cost, and whom and what they bind."""
import base64
import fractions
import json
import math

import jwt
import pytest

from harness.client import Client
from harness.people import TARIFF, box, city_body, shifted
from harness.rides import set_online
from harness.waiting import eventually


def quote_for(rider, pickup, **extras):
    return rider.post("/v1/quotes", rider.ride(pickup, **extras)).expect(200)


def booking(rider, pickup, **extras):
    return rider.post("/v1/ride-requests", rider.ride(pickup, **extras))


@pytest.mark.parametrize("north_m", [0, 100, 3000, 12345, 400000])
def test_the_fare_follows_the_tariff(stack, town, north_m):
    quote = quote_for(stack.rider(), town, dropoff=shifted(town, north_m))
    metered = (TARIFF["base"] + fractions.Fraction(TARIFF["per_km"] * quote["distance_m"], 1000)
               + fractions.Fraction(TARIFF["per_minute"] * quote["duration_s"], 60))
    amount = max(math.floor(metered + fractions.Fraction(1, 2)), TARIFF["minimum"])
    assert quote["fare"] == {"amount": amount, "currency": "USD"}
    assert north_m <= quote["distance_m"] <= 1.5 * north_m


def test_the_eta_counts_the_nearest_suitable_car(stack, town):
    rider = stack.rider()
    alone = quote_for(rider, town)
    assert (alone["pickup_eta_s"], alone["eta_s"]) == (None, alone["duration_s"])

    stack.driver(shifted(town, east_m=500))
    set_online(stack.driver(shifted(town, east_m=2500)), seats=7)
    large = eventually(lambda: (q := quote_for(rider, town, seats=6))["pickup_eta_s"] and q)
    assert 0 < quote_for(rider, town)["pickup_eta_s"] < large["pickup_eta_s"]
    assert large["eta_s"] == large["pickup_eta_s"] + large["duration_s"]


def test_a_quote_holds_its_price_when_the_tariff_rises(stack, town):
    rider = stack.rider()
    quote = quote_for(rider, town)
    lat, lon = town["lat"], town["lon"]
    dearer = city_body(box(lat - 0.1, lon - 0.1, lat + 0.1, lon + 0.1))
    dearer["tariff"] = {**TARIFF, "base": TARIFF["base"] + 1000}
    stack.operator.put(f"/v1/cities/{quote['city']}", dearer).expect(200)

    assert rider.book(town, quote_id=quote["id"])["fare"] == quote["fare"]
    assert stack.rider().book(town)["fare"]["amount"] == quote["fare"]["amount"] + 1000


def test_a_quote_is_for_one_rider_and_one_ride(stack, town):
    rider = stack.rider()
    quote_id = quote_for(rider, town)["id"]
    assert booking(stack.rider(), town, quote_id=quote_id).refusal == (422, "quote_invalid")
    for change in ({"pickup": shifted(town, 1)}, {"dropoff": shifted(town, 9000)}, {"seats": 2},
                   {"vehicle_class": "premium"}, {"features": ["pets"]}):
        reply = rider.post("/v1/ride-requests", {**rider.ride(town, quote_id=quote_id), **change})
        assert reply.refusal == (422, "quote_invalid"), change
    for_rider = rider.ride(town, quote_id=quote_id, rider_id=rider.id)
    stack.operator.post("/v1/ride-requests", for_rider).expect(201)


def test_a_forged_quote_is_refused(stack, town):
    rider = stack.rider()
    genuine = quote_for(rider, town)["id"]
    encoded, signature = genuine.split(".")
    terms = json.loads(base64.urlsafe_b64decode(encoded + "=="))
    terms[2]["fare"]["amount"] = 1
    cheap = base64.urlsafe_b64encode(json.dumps(terms).encode()).decode().rstrip("=")
    hmac = jwt.algorithms.HMACAlgorithm(jwt.algorithms.HMACAlgorithm.SHA256)
    by_token_key = hmac.sign(cheap.encode(), stack.env["FLAGFALL_TOKEN_SECRET"].encode())

    for forged in (f"{cheap}.{signature}", f"{cheap}.", cheap, ".", "é", genuine[:-1],
                   genuine + "A", f"{cheap}.{jwt.utils.base64url_encode(by_token_key).decode()}"):
        assert booking(rider, town, quote_id=forged).refusal == (422, "quote_invalid"), forged
    assert rider.get("/v1/trips").expect(200)["trips"] == []


def test_a_quote_is_no_token_and_a_token_is_no_quote(stack, town):
    rider = stack.rider()
    bearer = Client(stack.url(), quote_for(rider, town)["id"])
    assert bearer.get("/v1/trips").refusal == (401, "unauthenticated")
    assert booking(rider, town, quote_id=rider.token).refusal == (422, "quote_invalid")


def test_an_expired_quote_books_nothing_but_its_retry_succeeds(stack, town):
    url, copy = stack.start_copy("dispatch-svc", quote_s=3)
    rider = stack.rider()
    quote_id = quote_for(rider.via(url), town)["id"]
    body = rider.ride(town, quote_id=quote_id)
    first = rider.post("/v1/ride-requests", body, key="once").expect(201)
    copy.terminate()

    eventually(lambda: rider.post("/v1/ride-requests", body).refusal == (422, "quote_expired"))
    assert rider.post("/v1/ride-requests", body, key="once").expect(201) == first
