"""What the matcher is told of each driver, and of a city's usual demand."""
import datetime
import json

import pytest

from harness.privacy import all_stored
from harness.rides import ask_trip_svc, idle_driver, plan_of, ride_in, set_online, unix_time
from harness.waiting import eventually


def idle_for_an_hour(stack, driver):
    stack.sql("UPDATE trips.drivers SET idle_since = now() - interval '1 hour' WHERE id = %s",
              driver.id)


def test_every_driver_with_a_row_has_a_plan(stack, town):
    idle, (_, busy, trip) = idle_driver(stack), ride_in(stack, town, "accepted")
    plans = ask_trip_svc(stack, "plans", drivers=[idle.id, busy.id, "nobody"]).expect(200)["plans"]
    assert set(plans) == {idle.id, busy.id}
    assert plans[idle.id] == {"product": "ride", "capacity": 4, "stops_version": 0, "stops": [],
                              "idle_s": pytest.approx(0, abs=30)}
    assert [stop["trip_id"] for stop in plans[busy.id]["stops"]] == [trip["id"]] * 2


@pytest.mark.parametrize("status, role, action, restarts", [
    ("in_progress", "driver", "complete", True), ("accepted", "driver", "cancel", True),
    ("arrived", "rider", "cancel", False), ("accepted", "operator", "unassign", False)])
def test_a_trip_restarts_the_wait_unless_it_was_taken_away(stack, town, status, role, action,
                                                           restarts):
    rider, driver, trip = ride_in(stack, town, status)
    idle_for_an_hour(stack, driver)
    {"rider": rider, "driver": driver, "operator": stack.operator}[role].act(
        trip, action).expect(200)
    assert (plan_of(stack, driver)["idle_s"] < 3600) == restarts


def test_coming_online_restarts_the_wait_only_after_being_offline(stack):
    driver = idle_driver(stack)
    idle_for_an_hour(stack, driver)
    set_online(driver)
    assert plan_of(stack, driver)["idle_s"] >= 3600
    set_online(driver, False)
    set_online(driver)
    assert plan_of(stack, driver)["idle_s"] < 60


def test_answers_are_summed_with_the_older_weighing_less_and_fade(stack, town):
    rider, driver = stack.rider(), stack.driver(town)
    for answer in ("lapse", "withdraw", "decline", "accept"):
        trip = rider.book(town)
        offer = driver.await_offer(trip)
        if answer == "lapse":
            stack.sql("UPDATE trips.offers SET created_at = now() - interval '100 s',"
                      " expires_at = now() WHERE id = %s", offer["id"])
            eventually(lambda: "offers" in plan_of(stack, driver))
        elif answer != "withdraw":
            driver.answer(offer, answer).expect(200)
        rider.act(trip, "cancel").expect(200)
    plan = plan_of(stack, driver)
    assert (plan["offers"], plan["accepted"]) == pytest.approx((1 + 0.95 + 0.95 ** 2, 1), abs=0.01)
    assert 90 < plan["answer_s"] < 99
    for days, accepted in ((1, 0.5), (5000, 0)):
        stack.sql("UPDATE trips.answer_records SET answered_at = now() - %s * interval '24 hours'"
                  " WHERE driver_id = %s", days, driver.id)
        assert plan_of(stack, driver)["accepted"] == pytest.approx(accepted, abs=0.01)


HOME = {"lat": 12.3456789, "lon": 98.7654321}


def test_a_home_is_shown_to_its_driver_and_the_matcher_alone(stack):
    driver = stack.driver()
    state = driver.put("/v1/drivers/me/home", HOME).expect(200)
    assert state["home"] == {**HOME, "until": state["home"]["until"]}
    assert unix_time(state["home"]["until"]) == pytest.approx(
        datetime.datetime.now().timestamp() + 7200, abs=60)
    assert driver.put("/v1/drivers/me", driver.state()).expect(200) == state
    assert plan_of(stack, driver)["home"] == HOME
    for path in (f"/v1/drivers/{driver.id}", f"/v1/people/{driver.id}/export"):
        reply = stack.operator.get(path)
        assert reply.status == 200 and str(HOME["lat"]) not in reply.text
    assert driver.put("/v1/drivers/me/home", {"lat": 91, "lon": 0}).refusal == (422,
                                                                                "invalid_input")
    assert "home" not in driver.delete("/v1/drivers/me/home").expect(200)
    assert "home" not in plan_of(stack, driver)


def test_a_home_is_deleted_on_going_offline_and_after_its_time(stack):
    leaving, late = stack.driver(), stack.driver()
    for driver in (leaving, late):
        driver.put("/v1/drivers/me/home", HOME).expect(200)
    assert "home" not in set_online(leaving, False)
    assert leaving.put("/v1/drivers/me/home", HOME).refusal == (409, "driver_unavailable")
    stack.sql("UPDATE trips.drivers SET home_until = now() WHERE id = %s", late.id)
    assert "home" not in late.state()
    eventually(lambda: str(HOME["lat"]) not in all_stored(stack))
    assert str(HOME["lat"]) not in stack.log("trip-svc")


ADD_PAST_TRIP = """
    INSERT INTO trips.trips (id, status, version, rider_id, city, ride, dispatch, created_at,
                             status_since, billing, fare, currency, fare_lines)
    SELECT flagfall.least_id(at), 'expired', 1, %s, 'past', %s, '{}', at, at, '{}', 0, 'USD', '{}'
    FROM CAST(now() - %s * interval '168 hours' + %s * interval '1 s' AS timestamptz) AS at"""


def test_usual_demand_is_that_of_the_coming_window_in_past_weeks(stack):
    """In a transaction that is never committed, on a clock by which it is now about noon."""
    zone = f"Etc/GMT{datetime.datetime.now(datetime.UTC).hour - 12:+d}"
    trips = [("a", 1, 10, {}), ("a", 1, 20, {}), ("b", 1, 30, {}), ("a", 2, 10, {}),
             ("c", 2, 590, {}), ("d", 1, -10, {}), ("e", 1, 610, {}), ("f", 5, 10, {}),
             ("g", 1, 40, {"erased": True}), ("h", 1, 50, {"pickup_at": ""}), ("i", 4, 7200, {})]
    with stack.database() as database, database.cursor() as cursor:
        def usual(limit, advice=True):
            cursor.execute("SELECT body FROM trips.demand_read(%s)", [json.dumps(
                {"city": "past", "window_s": 600, "limit": limit, "timezone": zone,
                 "advice": advice})])
            body, = cursor.fetchone()
            return [each["place"]["lat"] for each in body["usual"]], body.get("usual_weeks")

        for number, (rider, weeks, in_s, extras) in enumerate(trips):
            ride = json.dumps({"pickup": {"lat": number, "lon": 0}, **extras})
            cursor.execute(ADD_PAST_TRIP, (rider, ride, weeks, in_s))
        assert usual(100) == ([3, 4, 0, 2], 3)
        assert usual(2) == ([4, 2], 3)
        assert usual(100, advice=False) == ([], None)


def test_past_weeks_keep_the_time_on_the_citys_clock(stack):
    assert stack.sql("""SELECT to_char(at AT TIME ZONE 'UTC', 'MM-DD HH24') FROM
                        trips.past_weeks('2030-03-20 08:00-04', 'America/New_York')""") == [
        ("03-13 12",), ("03-06 13",), ("02-27 13",), ("02-20 13",)]


def test_demand_is_read_even_in_a_time_zone_that_postgresql_lacks(stack):
    question = {"city": "nowhere", "window_s": 600, "limit": 10, "advice": True}
    for zone in ({}, {"timezone": "Asia/Tokyo"}, {"timezone": "Mars/Olympus"}):
        answer = ask_trip_svc(stack, "demand", **question, **zone).expect(200)
        assert (answer["usual"], answer["usual_weeks"]) == ([], 0)
