"""Ratings and alarms."""
import re

from harness.rides import idle_driver, ride_in
from harness.waiting import eventually


def test_each_side_rates_a_completed_trip_once_and_reads_only_its_own(stack, town):
    rider, driver, trip = ride_in(stack, town, "in_progress")
    assert rider.act(trip, "rating", {"stars": 5}).refusal == (409, "wrong_status")
    driver.act(trip, "complete").expect(200)
    assert rider.act(trip, "rating", {"stars": 6}).refusal == (422, "invalid_input")
    assert stack.rider().act(trip, "rating", {"stars": 1}).refusal == (404, "not_found")
    given = rider.act(trip, "rating", {"stars": 2, "comment": "Rude"}).expect(201)
    assert rider.act(trip, "rating", {"stars": 2, "comment": "Rude"}).expect(201) == given
    assert rider.act(trip, "rating", {"stars": 3}).refusal == (409, "already_rated")
    returned = driver.act(trip, "rating", {"stars": 4}).expect(201)

    for person, seen in (rider, [given]), (driver, [returned]), (stack.operator, [returned, given]):
        assert person.get(f"/v1/trips/{trip['id']}/ratings").expect(200)["ratings"] == seen
    assert stack.operator.get(f"/v1/ratings/{rider.id}").expect(200) == {
        "rider": {"average": 4, "count": 1}}
    assert rider.get("/v1/ratings/me").expect(200) == {}
    assert rider.get(f"/v1/ratings/{driver.id}").refusal == (404, "not_found")
    assert "Rude" not in driver.get("/v1/people/me/export", part="trips").text


def test_an_average_moves_with_every_fifth_rating(stack, town):
    driver, shown = idle_driver(stack), []
    for stars in 5, 4, 4, 5, 3, 1:
        rider, _, trip = ride_in(stack, town, "completed", driver)
        rider.act(trip, "rating", {"stars": stars}).expect(201)
        shown.append(driver.state().get("rating"))
    assert shown == [None] * 4 + [{"average": 4.2, "count": 5}] * 2
    assert trip["driver_rating"] == shown[-1]


def test_an_alarm_reaches_operators_and_not_the_other_party(stack, town):
    rider, driver, trip = ride_in(stack, town, "in_progress")
    place = {"lat": 12.345678, "lon": 23.456789}
    assert stack.rider().act(trip, "sos").refusal == (404, "not_found")
    first = rider.act(trip, "sos", {"position": place, "note": "Help"}).expect(201)
    again = rider.act(trip, "sos", {"position": {"lat": 999}}).expect(201)
    assert again == {**first, "position": place, "version": 2}

    assert driver.trip(trip) == trip
    assert driver.get("/v1/alarms").refusal == (403, "forbidden")
    assert driver.get("/v1/people/me/export", part="alarms").expect(200)["items"] == []
    assert again in stack.operator.get("/v1/alarms").expect(200)["alarms"]
    eventually(lambda: first["id"] in stack.log("trip-svc"))
    # Times and durations have three decimals, so any of them may read 12.345.
    assert not re.search(r"12\.345[67]|23\.456[78]", stack.log("trip-svc"))

    path = f"/v1/alarms/{first['id']}/close"
    closed = stack.operator.post(path, {"resolution": "Safe"}).expect(200)
    assert (closed["status"], closed["version"]) == ("closed", 3)
    assert stack.operator.post(path).expect(200) == closed
    assert closed in stack.operator.get("/v1/alarms", status="closed").expect(200)["alarms"]
    assert rider.act(trip, "sos").expect(201)["id"] != first["id"]


def test_a_driver_who_gave_the_trip_up_can_still_raise_an_alarm(stack, town):
    _, driver, trip = ride_in(stack, town, "arrived")
    driver.act(trip, "cancel").expect(200)
    assert driver.act(trip, "sos").expect(201)["person_id"] == driver.id
