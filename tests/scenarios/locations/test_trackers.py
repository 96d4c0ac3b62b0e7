"""Traccar Client and OwnTracks as a driver's GPS, with messages shaped like theirs."""
import hashlib
import time

import jwt
import pytest

from harness.client import Client
from harness.geo import sightings
from harness.people import shifted
from harness.stack import DAEMONS
from harness.trackers import Phone, owntracks, traccar_8, traccar_9, traccar_10
from harness.trails import Ride
from harness.waiting import eventually
from harness.wire import exchange, request


FORMATS = [traccar_8, traccar_9, traccar_10, owntracks]


@pytest.mark.parametrize("app", FORMATS)
def test_a_fix_moves_the_driver_and_a_dropped_one_gets_200(stack, town, app):
    phone, there = Phone(stack), shifted(town, north_m=300)
    assert phone.origin == stack.url()
    for point, ago_s in ((town, 5), (there, 0)):
        assert phone.report(point, ago_s, app).expect(200) == []
        assert phone.is_at(point)
    for point, ago_s in (({"lat": 0, "lon": 0}, 0), ({"lat": 91, "lon": 0}, 0), (town, 20),
                         (town, -3600), (town, 30 * 86400)):
        assert phone.report(point, ago_s, app).expect(200) == []
    assert phone.is_at(there)


def test_messages_without_a_fix_get_200(stack, town):
    phone = Phone(stack)
    for body in (None, b"", b"id=481207&timestamp=1767225600", b"{", b"\xff\0", [], {},
                 {"_type": "lwt"}, {"_type": "waypoint", **town}, {"_type": "transition", **town}):
        assert phone.send(body=body).expect(200) == []
    assert not sightings(stack, phone.driver, town)


def test_a_backlog_joins_the_trail_and_the_reply_hides_the_trip(stack, town):
    ride = Ride(stack, town, 600)
    phone = Phone(stack, ride.driver)
    for step in range(8):
        fix = ride.fix(5 + 15 * step, 100 * step)
        assert phone.send(*FORMATS[step % 4](fix, int(fix["at"]))).expect(200) == []
    assert ride.distance_m() == pytest.approx(700, abs=5)


def test_a_tracker_whose_clock_is_behind_is_found(stack, town):
    phone = Phone(stack)
    eventually(lambda: phone.send(*FORMATS[0](town, round(time.time()) - 90)).status == 200
               and sightings(stack, phone.driver, town))


def test_trackers_are_listed_and_revoked(stack, town):
    old = Phone(stack)
    new = Phone(stack, old.driver)
    page = stack.operator.get("/v1/trackers", driver_id=old.driver.id, limit=1).expect(200)
    rest = stack.operator.get("/v1/trackers", driver_id=old.driver.id, after=page["next"])
    listed = page["trackers"] + rest.expect(200)["trackers"]
    assert [each["id"] for each in listed] == [new.tracker["id"], old.tracker["id"]]
    assert not any("url" in each for each in listed)

    stack.operator.delete(f"/v1/trackers/{old.tracker['id']}").expect(200)
    assert old.report(town).refusal == (401, "unauthenticated")
    stack.operator.delete(f"/v1/trackers/{old.tracker['id']}").expect(404)
    new.report(town).expect(200)
    stack.sql("DELETE FROM geo.trackers WHERE driver_id = %s", new.driver.id)
    eventually(lambda: new.report(town).status == 401)


def test_a_retry_gets_the_same_address_which_is_not_stored(stack):
    driver = stack.driver()
    first, again = (Phone(stack, driver, key=driver.id) for _ in range(2))
    assert first.tracker == again.tracker
    stored = str(stack.sql("SELECT t::text FROM geo.trackers t "
                           "UNION ALL SELECT k::text FROM geo.idempotency_keys k"))
    assert driver.id in stored and first.secret not in stored


def test_a_suspended_drivers_fixes_are_dropped(stack, town):
    phone = Phone(stack)
    stack.operator.put(f"/v1/suspensions/{phone.driver.id}", {"reason": "papers"}).expect(200)
    eventually(lambda: phone.driver.get("/v1/places", **town).status == 403)
    assert phone.report(shifted(town, north_m=500)).expect(200) == []
    stack.operator.delete(f"/v1/suspensions/{phone.driver.id}").expect(200)
    # Had the newer fix been kept, this one would be out of order.
    eventually(lambda: phone.report(town, ago_s=20).status == 200 and phone.is_at(town))


def test_another_copy_with_another_secret_follows_and_limits(own_stack):
    stack, secret = own_stack, "a-new-secret-" * 3
    town = stack.operator.new_town()
    url, _ = stack.start_copy("geo-svc", token_secret=secret, rate_limit=1, rate_burst=3,
                              public_url="https://taxi.example/")
    phone = Phone(stack, key="before")
    eventually(lambda: phone.report(town, via=url).status == 200)
    eventually(lambda: phone.send(via=url).refusal == (503, "overloaded"))

    claims = {"sub": stack.operator.id, "role": "operator", "exp": int(time.time()) + 600}
    operator, body = Client(url, jwt.encode(claims, secret)), {"driver_id": phone.driver.id}
    assert operator.post("/v1/trackers", body, key="before").status == 422
    made = operator.post("/v1/trackers", body).expect(201)
    assert made["url"].startswith("https://taxi.example/v1/track/")

    stack.operator.delete(f"/v1/trackers/{phone.tracker['id']}").expect(200)
    eventually(lambda: phone.send(via=url).status == 401)


def test_the_secret_opens_nothing_else_and_is_in_no_log(stack, town):
    phone = Phone(stack)
    phone.report(town, app=traccar_8).expect(200)
    Client(stack.url(), phone.secret).get("/v1/drivers/me").expect(401)
    Client(stack.url()).get(phone.path).expect(405)
    Client(stack.url()).post(phone.path + "/more").expect(404)
    exchange(stack.url(), request("POST", phone.path, "Content-Length: 99999"))
    stack.operator.delete(f"/v1/trackers/{phone.tracker['id']}").expect(200)
    phone.report(town).expect(401)
    logs = "".join(map(stack.log, (*DAEMONS, "nginx", "postgres", "redis")))
    assert "/v1/track/{secret}" in logs and phone.secret not in logs


def test_an_address_that_a_copy_has_yet_to_hear_of_is_not_refused_for_good(stack, town):
    """OwnTracks on iOS drops a message on any 4xx."""
    driver = stack.driver()
    for secret in (f"{driver.id}-{number}" for number in range(3)):
        stack.sql("INSERT INTO geo.trackers VALUES (gen_random_uuid(), %s, %s, now())",
                  driver.id, hashlib.sha256(secret.encode()).hexdigest())
        _, message = owntracks(town, int(time.time()))
        Client(stack.url()).post(f"/v1/track/{secret}", message).expect(200)
    assert sightings(stack, driver, town)
