"""An SOS is heard, from an app or a phone tracker, whatever else is wrong."""
import contextlib
import json
import re
import signal
import time

import pytest

from harness.client import Client
from harness.locks import holding, in_order
from harness.people import shifted
from harness.privacy import age, all_stored, erase, exported
from harness.receivers import Receiver
from harness.rides import assign, idle_driver, ride_in
from harness.trackers import Phone, form, traccar_9
from harness.waiting import at_once, eventually

SETTINGS = {"rate_limit": 1, "rate_burst": 20, "webhook_networks": "127.0.0.1/32"}


def sos_8(point, at):
    return f"?{form(point, at)}&alarm=sos", None


def sos_9(point, at):
    query, body = traccar_9(point, at)
    body["location"]["extras"] = {"alarm": "sos"}
    return query, body


def sos_10(point, at):
    return "", f"{form(point, at)}&alarm=sos".encode()


def alarms_of(stack, person, status="open"):
    listed = stack.operator.get("/v1/alarms", status=status, limit=500).expect(200)["alarms"]
    return [alarm for alarm in listed if alarm["person_id"] == person.id]


def await_alarm(stack, person):
    alarm, = eventually(lambda: alarms_of(stack, person))
    return alarm


def close(stack, alarm):
    return stack.operator.post(f"/v1/alarms/{alarm['id']}/close").expect(200)


def await_collection(stack):
    eventually(lambda: not stack.sql("SELECT 1 FROM geo.tracker_alarms WHERE id IS NOT NULL"))


def city_of(stack, point):
    return stack.operator.get("/v1/places", **point).expect(200)["city"]


@pytest.mark.parametrize("app", [sos_8, sos_9, sos_10])
def test_a_trackers_sos_is_one_alarm_however_often_it_is_sent(stack, town, app):
    phone, message = Phone(stack), app(town, int(time.time()) - 5)
    assert phone.send(*message).expect(200) == []
    alarm = await_alarm(stack, phone.driver)
    assert (alarm["trip_id"], alarm["raised_by"], alarm["position"], alarm["city"]) == (
        None, "driver", town, city_of(stack, town))
    assert phone.is_at(town)

    closed = close(stack, alarm)
    phone.send(*message).expect(200)
    await_collection(stack)
    assert alarms_of(stack, phone.driver) == [] and closed["version"] == 2
    phone.report(town, app=app).expect(200)
    assert await_alarm(stack, phone.driver)["id"] != alarm["id"]


def test_a_trackers_sos_without_a_usable_fix_has_the_trip_and_the_car(stack, town):
    _, driver, trip = ride_in(stack, town, "in_progress")
    phone = Phone(stack, driver)
    driver.report(town)
    phone.report({"lat": 0, "lon": 0}, app=sos_10).expect(200)
    alarm, = eventually(lambda: [each for each in alarms_of(stack, driver) if each["position"]])
    assert (alarm["trip_id"], alarm["position"], alarm["position_source"]) == (
        trip["id"], town, "car")

    there = shifted(town, 400)
    phone.report(there, ago_s=-86400, app=sos_8).expect(200)
    eventually(lambda: await_alarm(stack, driver)["position"] == there)


def test_status_shows_open_alarms(stack):
    stack.rider().post("/v1/sos").expect(201)
    assert re.search(r"^Alarms +[1-9]\d* open$", stack.flagfall("status").stdout, re.M)


def test_an_alarm_that_is_being_written_is_waited_for_so_that_its_reply_has_a_place(stack):
    alarm = stack.rider().post("/v1/sos").expect(201)
    command = {"alarm_id": alarm["id"], "places": [{"id": alarm["id"], "city": "somewhere"}]}
    [[(placed,)]] = in_order(
        holding(stack, "SELECT FROM trips.alarms WHERE id = %s FOR NO KEY UPDATE", alarm["id"]),
        lambda: stack.sql("SELECT body::jsonb FROM trips.alarms_locate(%s)", json.dumps(command)))
    assert placed["city"] == "somewhere"


def test_riders_and_drivers_need_no_trip_and_get_the_one_that_they_have(stack, town):
    alone = stack.rider().post("/v1/sos", {"position": town}).expect(201)
    assert (alone["trip_id"], alone["city"]) == (None, city_of(stack, town))
    idle = stack.driver(town)
    alarm = idle.post("/v1/sos").expect(201)
    assert (alarm["position"], alarm["city"]) == (town, alone["city"])
    assert idle.post("/v1/sos").expect(201)["id"] == alarm["id"]
    for other in stack.operator, stack.merchant():
        assert other.post("/v1/sos").refusal == (403, "forbidden")
    Client(stack.url()).post("/v1/sos").expect(401)

    rider, driver, trip = ride_in(stack, town, "in_progress")
    driver.report(town)
    alarm = rider.post("/v1/sos").expect(201)
    assert (alarm["trip_id"], alarm["position"]) == (trip["id"], town)


def test_a_rider_cannot_follow_a_car_by_alarms_once_the_trip_is_over(stack, town):
    rider, driver, trip = ride_in(stack, town, "completed")
    driver.report(town)
    alarm = rider.act(trip, "sos").expect(201)
    assert (alarm["position"], alarm["city"]) == (None, trip["city"])


@pytest.mark.parametrize("body, key, note", [
    ({"note": "é" * 400}, None, "é" * 250), ({"note": "x" + "é" * 400}, None, "x" + "é" * 249),
    ({"note": "Help", "battery": 3, "trip_id": 7}, None, "Help"), ({"note": 7}, None, None),
    (b'{"note": "Hel\xff"}', None, "Hel\ufffd"), (b'{"note": "He', None, None), ([], None, None),
    ({"note": "Help"}, "k" * 300, "Help"), ({"note": "Help"}, "clé", "Help")],
    ids=range(9))
def test_nothing_in_the_request_costs_the_alarm(stack, body, key, note):
    assert stack.rider().post("/v1/sos", body, key=key).expect(201)["note"] == note


def test_a_retry_under_its_key_reopens_nothing_but_a_reused_key_is_heard(stack, town):
    rider, _, trip = ride_in(stack, town, "in_progress")
    alarm = rider.act(trip, "sos", {"note": "Help"}, key="one").expect(201)
    assert rider.act(trip, "sos", {"note": "Help"}, key="one").expect(201) == alarm
    closed = close(stack, alarm)
    assert rider.act(trip, "sos", {"note": "Help"}, key="one").expect(201) == closed
    assert rider.act(trip, "sos", {"note": "Again"}, key="one").expect(201)["status"] == "open"


def test_an_alarm_without_a_trip_is_exported_and_erased(stack, town):
    phone, there = Phone(stack), shifted(town, 1234)
    phone.report(there, app=sos_10).expect(200)
    alarm = await_alarm(stack, phone.driver)
    assert [each["position"] for each in exported(phone.driver, "alarms")] == [there]
    assert erase(stack, phone.driver).refusal == (409, "person_busy")
    close(stack, alarm)
    await_collection(stack)
    erase(stack, phone.driver).expect(200)
    stored = all_stored(stack)
    assert phone.driver.id not in stored and str(there["lat"]) not in stored


def test_erasing_a_driver_who_gave_up_takes_their_position_out_of_the_riders_alarm(stack, town):
    rider, quitter, trip = ride_in(stack, town, "accepted")
    quitter.report(town)
    assert close(stack, rider.act(trip, "sos").expect(201))["position"] == town
    quitter.act(trip, "cancel").expect(200)
    assign(stack, trip, idle_driver(stack)).expect(200)
    rider.act(trip, "cancel").expect(200)
    age(stack, trip)
    eventually(lambda: erase(stack, quitter).status == 200)
    assert [each["position"] for each in alarms_of(stack, rider, "closed")] == [None]


def test_an_sos_is_taken_over_the_rate_limit_and_from_a_suspended_driver(own_stack):
    stack, town = own_stack, own_stack.operator.new_town()
    rider, driver, trip = ride_in(stack, town, "arrived")
    eventually(lambda: {rider.get("/v1/trips").status for _ in range(10)} == {429})
    assert {rider.act(trip, "sos").status for _ in range(3)} == {201}

    hasty, barred = Phone(stack), Phone(stack, driver)
    stack.operator.put(f"/v1/suspensions/{driver.id}").expect(200)
    eventually(lambda: driver.get("/v1/cities").status == 403)
    eventually(lambda: 200 not in {hasty.report(town).status for _ in range(10)})
    for phone in hasty, barred:
        phone.report(town, app=sos_10).expect(200)
        assert await_alarm(stack, phone.driver)["position"] == town


def test_a_flood_of_presses_is_all_stored_but_makes_few_events(own_stack):
    rider = own_stack.rider()

    def press():
        """One person's presses are stored in turn, so a slow disk may have some refused."""
        return eventually(lambda: (reply := rider.post("/v1/sos")).refusal != (503, "overloaded")
                          and reply)

    with contextlib.closing(Receiver().subscribe(own_stack, events=["sos"])) as duty:
        for _ in range(12):
            replies = at_once([press] * 10)
            assert {reply.status for reply in replies} == {201}
        alarm = rider.post("/v1/sos", {"note": "The last"}).expect(201)
        assert alarm["version"] == 121
        eventually(lambda: alarm in [event["data"] for event in duty.story(alarm)])
        assert duty.types(alarm)[0] == "sos.raised" and len(duty.story(alarm)) < 60


def test_a_trackers_sos_outlasts_outages_and_is_acknowledged_only_once_stored(own_stack):
    stack, town = own_stack, own_stack.operator.new_town()
    phone = Phone(stack)
    stack.kill("trip-svc")
    stack.kill("redis")
    phone.report(town, app=sos_10).expect(200)
    stack.kill("geo-svc")
    assert phone.report(town).status == 503  # from nginx, and OwnTracks drops a message on a 4xx

    stack.up()
    assert await_alarm(stack, phone.driver)["position"] == town
    stack.kill("postgres", signal.SIGINT)
    assert phone.report(town, ago_s=30, app=sos_10).status == 503


def test_an_alarm_does_without_geo_svc_and_is_placed_when_that_is_back(own_stack):
    stack, town = own_stack, own_stack.operator.new_town()
    driver = stack.driver(town)
    stack.kill("geo-svc")
    assert driver.post("/v1/sos").expect(201)["position"] is None
    assert stack.operator.put("/v1/suspensions/somebody").expect(200)["seen"] is None
    stack.up()
    eventually(lambda: await_alarm(stack, driver)["position"] == town)
