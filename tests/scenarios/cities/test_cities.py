"""Cities through the API: adding, changing, overlapping, listing and removing them."""
import pytest

from harness.geo import add_city, city_at
from harness.people import TARIFF, box, city_body
from harness.waiting import at_once, eventually


@pytest.fixture
def stack(module_stack):
    return module_stack


def point(lat, lon):
    return {"lat": lat, "lon": lon}


def test_a_city_reads_back_with_its_defaults_area_and_extent(stack):
    body = {**city_body(box(10, 106, 11, 107), offer_s=20), "name": "Thành phố Hồ Chí Minh",
            "currency": "VND", "timezone": "Asia/Ho_Chi_Minh"}
    city = stack.operator.put("/v1/cities/saigon", body).expect(201)
    assert stack.rider().get("/v1/cities/saigon").expect(200) == city
    assert city["name"] == body["name"] and city["tariff"].items() >= TARIFF.items()
    assert [city["dispatch"][key] for key in ("mode", "offer_s", "search_s")] == ["direct", 20, 300]
    assert city["area_km2"] == pytest.approx(12157, abs=2)
    assert city["bbox"] == pytest.approx([106, 10, 107, 11], abs=1e-4)


def test_only_a_city_that_exists_may_leave_out_its_boundary(stack):
    settings = {**city_body(None), "name": "Renamed"}
    refusal = stack.operator.put("/v1/cities/kept", settings).expect(422)
    assert [error["field"] for error in refusal["errors"]] == ["boundary"]
    add_city(stack, box(20, 20, 21, 21), "kept")
    assert stack.operator.put("/v1/cities/kept", settings).expect(200)["name"] == "Renamed"
    assert city_at(stack.operator, point(20.5, 20.5)) == "kept"


def test_a_change_is_live_at_once_then_in_every_copy_and_after_a_restart(stack):
    operator, old, new = stack.operator, point(30.5, 30.5), point(30.5, 32.5)
    elsewhere = operator.via(stack.start_copy("geo-svc")[0])

    def assert_live(*expected):
        assert (city_at(operator, old), city_at(operator, new)) == expected
        eventually(lambda: (city_at(elsewhere, old), city_at(elsewhere, new)) == expected, 2)

    assert_live(None, None)
    add_city(stack, box(30, 30, 31, 31), "moved")
    assert_live("moved", None)
    city = operator.put("/v1/cities/moved", city_body(box(30, 32, 31, 33))).expect(200)
    assert_live(None, "moved")

    stack.kill("geo-svc")
    stack.up()
    assert operator.get("/v1/cities/moved").expect(200) == city
    assert_live(None, "moved")
    operator.delete("/v1/cities/moved").expect(204)
    assert_live(None, None)
    assert operator.get("/v1/cities/moved").refusal == (404, "not_found")
    assert operator.delete("/v1/cities/moved").refusal == (404, "not_found")


def test_copies_that_change_one_city_at_once_come_to_agree(stack):
    copies = [stack.operator, stack.operator.via(stack.start_copy("geo-svc")[0])]
    replies = at_once([
        lambda i=i: copies[i % 2].put("/v1/cities/torn", city_body(box(40, 40, 41, 41 + i)))
        for i in range(6)])
    assert sorted(reply.status for reply in replies) == [200] * 5 + [201]
    eventually(lambda: len({copy.get("/v1/cities/torn").text for copy in copies}) == 1)


def test_where_cities_overlap_the_smallest_has_the_point(stack):
    for name, size in (("middling", 2), ("small", 1), ("large", 3)):
        add_city(stack, box(50, 50, 50 + size, 50 + size), name)

    def diagonal():
        return [city_at(stack.operator, point(at, at)) for at in (50.5, 51.5, 52.5, 53.5)]

    assert diagonal() == ["small", "middling", "large", None]
    stack.operator.delete("/v1/cities/small").expect(204)
    assert diagonal() == ["middling", "middling", "large", None]


def test_a_city_within_one_cell_has_just_its_own_points(stack):
    add_city(stack, box(60.0001, 60.0001, 60.0003, 60.0003), "yard")
    assert [city_at(stack.operator, point(at, at)) for at in (60.0004, 60.0002, 60)] == [
        None, "yard", None]


def test_pages_list_each_city_once_by_id(stack):
    for name in ("page-b", "Page-Z", "page-a", "0", "page_c"):
        add_city(stack, box(70, 70, 71, 71), name)
    everything = [name for name, in stack.sql("SELECT id FROM geo.cities")]
    for limit in (1, 2, len(everything)):
        pages = [stack.operator.get("/v1/cities", limit=limit).expect(200)]
        while after := pages[-1]["next"]:
            pages.append(stack.operator.get("/v1/cities", limit=limit, after=after).expect(200))
        assert [city["id"] for page in pages for city in page["cities"]] == sorted(everything)
        assert all(0 < len(page["cities"]) <= limit for page in pages)
