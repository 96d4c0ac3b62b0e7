"""Bad JSON and bad fields get a refusal that says where the fault is."""
import pytest

from harness.people import box, city_body


def wrong_fields(reply):
    assert reply.refusal == (422, "invalid_input")
    return sorted(error["field"] for error in reply.json["errors"])


NOT_JSON = {
    "cut short": b'{"lat": 1, ', "followed by more": b'{"lat": 1, "lon": 1} {}',
    "a form": b"lat=1&lon=1", "NaN": b'{"lat": NaN, "lon": 1}', "infinite": b'{"lat": 1e999}',
    "a key twice": b'{"lat": 1, "lat": 2, "lon": 1}', "not UTF-8": b'{"lat\xff\xfe": 1}',
    "a stray byte": b'{"lat": \xe2\x82}', "NUL": b'{"at": "\\u0000"}',
    "half a character": b'{"at": "\\ud800"}', "UTF-16": '{"lat": 1}'.encode("utf-16"),
}


@pytest.mark.parametrize("body", NOT_JSON.values(), ids=NOT_JSON)
def test_invalid_json_is_refused_with_its_place(stack, body):
    reply = stack.rider().post("/v1/quotes", body)
    assert reply.refusal == (400, "malformed_json")
    assert reply.json["detail"].startswith("line 1, column ")


@pytest.mark.parametrize("name", NOT_JSON)
def test_the_parser_of_location_reports_refuses_the_same(stack, name):
    only_a_wrong_field = name in ("NUL", "half a character")
    assert stack.driver().post("/v1/locations", NOT_JSON[name]).refusal == (
        (422, "invalid_input") if only_a_wrong_field else (400, "malformed_json"))


def test_json_may_be_32_levels_deep(stack):
    driver = stack.driver()
    driver.post("/v1/locations", b"[" * 32 + b"]" * 32).expect(200)
    for body in (b"[" * 33 + b"]" * 33, b'{"a":' * 33 + b"1" + b"}" * 33, b"[" * 60000):
        assert driver.post("/v1/locations", body).refusal == (400, "malformed_json")
        assert stack.rider().post("/v1/quotes", body).refusal == (400, "malformed_json")
    assert stack.operator.put("/v1/cities/deep", b"[" * 10**6).refusal == (400, "malformed_json")


def test_a_body_of_the_wrong_shape_or_none_is_named(stack):
    assert wrong_fields(stack.driver().post("/v1/locations")) == ["body"]
    assert wrong_fields(stack.rider().post("/v1/quotes", [])) == ["body"]
    assert wrong_fields(stack.rider().post("/v1/quotes")) == ["dropoff", "pickup"]


def test_every_wrong_and_unknown_field_of_a_body_is_named(stack):
    body = {"name": "", "currency": "usd", "timezone": "Mars/Olympus", "colour": "red",
            "tariff": {"base": -1, "per_km": 1.5, "per_minute": "3", "tip": 1},
            "dispatch": {"mode": "lottery", "offer_s": 2**32 + 1}, "boundary": box(1, 1, 2, 2)}
    assert wrong_fields(stack.operator.put("/v1/cities/a%20b", body)) == [
        "colour", "currency", "dispatch.mode", "dispatch.offer_s", "id", "name", "tariff.base",
        "tariff.minimum", "tariff.per_km", "tariff.per_minute", "tariff.tip", "timezone"]


@pytest.mark.parametrize("zone", ["America", "America/Argentina", "../../etc/passwd", "+07:00",
                                  "Abc3/Def", "EST5EDT/2", "Europe/Paris\n"])
def test_a_time_zone_must_be_one_of_iana(stack, zone):
    body = {**city_body(box(1, 1, 2, 2)), "timezone": zone}
    assert wrong_fields(stack.operator.put("/v1/cities/zoned", body)) == ["timezone"]


def test_every_wrong_and_unknown_field_of_a_query_is_named(stack):
    reply = stack.operator.get("/v1/nearby", lat="nan", radius_m=50001, limit=501, seats="",
                               features="pets,wings", radius=1)
    assert wrong_fields(reply) == ["features", "lat", "limit", "lon", "radius", "radius_m", "seats"]


@pytest.mark.parametrize("query", ["lat=1&lon=1&lat=2", "lat=%zz", "lat=%00", "%ff=1", "lat=%"])
def test_a_query_that_cannot_be_read_is_refused(stack, query):
    assert stack.operator.get(f"/v1/places?{query}").refusal == (400, "malformed_request")


def test_a_refusal_does_not_grow_with_the_number_of_faults(stack):
    body = {f"field{i}": 0 for i in range(3000)}
    assert len(wrong_fields(stack.rider().post("/v1/quotes", body))) == 50
