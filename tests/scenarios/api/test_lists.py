"""Paged lists of trips, drivers and suspensions."""
import uuid

from harness.rides import idle_driver, ride_in


def pages(person, name, limit, **query):
    while True:
        page = person.get(f"/v1/{name}", limit=limit, **query).expect(200)
        yield page[name]
        if page["next"] is None:
            return
        query["after"] = page["next"]


def listed(person, **query):
    return [trip["id"] for page in pages(person, "trips", 50, **query) for trip in page]


def past_trip(rider, town):
    return rider.act(rider.book(town), "cancel").expect(200)


def test_trips_come_newest_first_and_a_new_one_shifts_no_page(stack, town):
    rider = stack.rider()
    trips = [past_trip(rider, town) for _ in range(6)][::-1]
    assert list(pages(rider, "trips", 3)) == [trips[:3], trips[3:]]

    reader = pages(rider, "trips", 4)
    assert next(reader) == trips[:4]
    past_trip(rider, town)
    assert list(reader) == [trips[4:]]


def test_filters_narrow_a_list_and_never_widen_it(stack, town):
    rider, driver, done = ride_in(stack, town, "completed")
    other, _, current = ride_in(stack, town, "accepted", driver)
    canceled = past_trip(rider, town)
    done, current, canceled, city = done["id"], current["id"], canceled["id"], done["city"]

    assert listed(stack.operator, city=city) == [canceled, current, done]
    assert listed(stack.operator, city=city, status="completed") == [done]
    assert listed(stack.operator, rider_id=rider.id) == listed(rider) == [canceled, done]
    assert listed(stack.operator, driver_id=driver.id) == listed(driver) == [current, done]
    assert listed(rider, driver_id=driver.id) == [done]
    assert current not in listed(rider, rider_id=other.id)
    assert listed(stack.driver(), driver_id=driver.id) == listed(stack.rider(), city=city) == []


def test_a_wrong_query_is_refused(stack):
    for field, value in [("limit", 0), ("limit", 501), ("limit", "ten"), ("after", "nonsense"),
                         ("after", "FFFFFFFF-FFFF-7FFF-8FFF-FFFFFFFFFFFF"), ("status", "lost")]:
        reply = stack.operator.get("/v1/trips", **{field: value})
        assert reply.refusal == (422, "invalid_input"), value
        assert [error["field"] for error in reply.json["errors"]] == [field]


def test_drivers_and_suspensions_are_paged_by_id_for_operators(stack):
    prefix = f"~{uuid.uuid4().hex}"
    ids = [prefix + end for end in ("A", "Z", "a", "é")]
    for name in reversed(ids):
        idle_driver(stack, name)
    for end in ("%C3%A9", "a", "Z", "A"):
        stack.operator.put(f"/v1/suspensions/{prefix}{end}").expect(200)

    for name, key in (("drivers", "id"), ("suspensions", "person_id")):
        found = sum(pages(stack.operator, name, 3, after=prefix), [])
        assert [item[key] for item in found[:4]] == ids
        for person in (stack.rider(), stack.driver()):
            assert person.get(f"/v1/{name}").refusal == (403, "forbidden")
