"""The link as a phone's app meets it: fixes go up, work is pushed down, and a token admits it."""
import asyncio
import json
import time

import pytest
import websockets

from harness.geo import distance_m, sightings
from harness.links import LINK, Link, link_of
from harness.people import shifted
from harness.rides import receipt_of, ride_in
from harness.trails import Ride, metered_town
from harness.waiting import eventually
from harness.wire import exchange, request

NO_WORK = {"accepted": 0, "dropped": [], "offers": [], "trips": []}
UPGRADE = ("Upgrade: websocket", "Connection: Upgrade")
VERSION, KEY = "Sec-WebSocket-Version: 13", "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ=="


def is_idle(work):
    return not work["offers"] and not work["trips"]


@pytest.mark.parametrize("way", ["driver port", "nginx"])
def test_a_ride_is_pushed_step_by_step_after_one_fix(stack, town, way):
    driver, rider = stack.driver(), stack.rider()
    with link_of(stack, driver, stack.url() if way == "nginx" else None) as link:
        assert link.first == NO_WORK
        link.say(town)
        trip = rider.book(town)
        driver.answer(link.await_offer(trip)).expect(200)
        for status, action in ("accepted", "arrive"), ("arrived", "start"):
            link.await_status(trip, status)
            driver.act(trip, action).expect(200)
        link.await_status(trip, "in_progress")
        with link_of(stack, driver) as second:
            assert second.first["trips"] == link.work["trips"]
        driver.act(trip, "complete").expect(200)
        link.await_work(is_idle)
    assert rider.trip(trip)["status"] == "completed"


def test_an_offer_that_lapses_or_is_canceled_is_taken_back(stack):
    town = stack.operator.new_town(offer_s=2)
    for cancels in False, True:
        rider, driver = stack.rider(), stack.driver(town)
        with link_of(stack, driver) as link:
            trip = rider.book(town)
            link.await_offer(trip)
            if cancels:
                rider.act(trip, "cancel").expect(200)
            link.await_work(is_idle)
        rider.act(trip, "cancel")
        driver.put("/v1/drivers/me", {"online": False}).expect(200)


def test_the_stops_of_a_pooled_ride_are_pushed(stack, town):
    driver = stack.driver(town)
    first = driver.take(stack.rider().book(town, product="pool"), "arrive", "start")
    with link_of(stack, driver) as link:
        second = stack.rider().book(shifted(town, 400), dropoff=shifted(town, 2000), product="pool")
        offer = link.await_offer(second)
        driver.answer(offer).expect(200)
        link.await_work(lambda work: work.get("stops") == offer["stops"])
        assert [stop["trip_id"] for stop in offer["stops"]] == [second["id"]] * 2 + [first["id"]]
        link.say(second["pickup"])
        driver.act(second, "arrive").expect(200)
        driver.act(second, "start").expect(200)
        link.await_work(lambda work: len(work["stops"]) == 2)


def test_advice_is_pushed_and_taken_back(stack):
    town = stack.operator.new_town({"demand": {"window_s": 4}}, travel_factor=1 / 150)
    driver = stack.driver(shifted(town, -1500))
    with link_of(stack, driver) as link:
        def is_advised():
            for rider in [stack.rider() for _ in range(6)]:
                rider.act(rider.book(town), "cancel").expect(200)
            return "advice" in driver.post("/v1/locations", []).expect(200)

        eventually(is_advised, 30)
        assert distance_m(link.await_work(lambda work: work.get("advice")), town) < 150
        link.await_work(lambda work: is_idle(work) and "advice" not in work)


def test_fixes_on_the_link_make_the_trail_and_the_metered_fare(stack):
    ride = Ride(stack, metered_town(stack), 500)
    fixes = ride.drive(0, 490)
    with link_of(stack, ride.driver) as link:
        link.say(*fixes[:20], fixes[20:], "sync")
        assert len(link.await_answer(22)) == 1
    ride.complete()
    meter = ride.await_receipt()["meter"]
    assert (meter["distance_m"], meter["distance_from"]) == (4900, "trail")
    assert receipt_of(ride.rider, ride.trip)["distance"] == 735


@pytest.mark.parametrize("hangs_up", [False, True])
def test_completing_does_not_overtake_fixes_that_are_on_the_link(stack, hangs_up):
    ride = Ride(stack, metered_town(stack), 1800)
    with link_of(stack, ride.driver) as link:
        link.say(*ride.drive(0, 1790))
        if not hangs_up:
            ride.complete()
    if hangs_up:
        ride.complete()
    meter = ride.await_receipt()["meter"]
    assert (meter["distance_m"], meter["distance_from"]) == (17900, "trail")


def test_undated_fixes_that_come_together_are_in_order_across_a_border(stack, town):
    beyond = stack.operator.new_town()
    with link_of(stack, stack.driver()) as link:
        link.say(*[town, beyond] * 30, "sync")
        assert link.await_answer(61) == [{**NO_WORK, "message": 61}]


def test_only_a_dropped_fix_a_refusal_and_sync_are_answered(stack, town):
    driver, there, now = stack.driver(), shifted(town, 50), time.time()
    with link_of(stack, driver) as link:
        link.say({**town, "at": now - 9}, [{**town, "at": now - 8}, {"lat": 0, "lon": 0}], "{", "",
                 [], "sync ", {**there, "at": now - 1}, "sync")
        dropped, *refused, synced = link.await_answer(8)
    assert dropped == {**NO_WORK, "message": 2, "accepted": 1,
                       "dropped": [{"index": 1, "reason": "null_island"}]}
    assert [(each["message"], each["status"]) for each in refused] == [(3, 400), (4, 400), (6, 400)]
    assert synced == {**NO_WORK, "message": 8}
    assert sightings(stack, driver, town) == [there]


def test_messages_over_the_drivers_rate_are_refused_and_the_link_stays(stack):
    driver = stack.driver()
    with link_of(stack, driver) as link:
        link.say(*["sync"] * 400)
        answers = link.await_answer(400)
        assert [each["message"] for each in answers] == list(range(1, 401))
        assert {each.get("code") for each in answers[:199]} == {None}
        assert "rate_limited" in {each.get("code") for each in answers}
        eventually(lambda: link.say("sync") or "offers" in link.receive())


@pytest.mark.parametrize("way", ["driver port", "nginx"])
@pytest.mark.parametrize("as_a_browser", [False, True])
def test_the_websockets_package_connects_with_either_way_of_giving_the_token(
        stack, town, way, as_a_browser):
    driver = stack.driver()
    options = ({"subprotocols": [f"bearer.{driver.token}", "flagfall"]} if as_a_browser
               else {"extra_headers": {"Authorization": f"Bearer {driver.token}"}})
    url, trust = (stack.url(), None) if way == "nginx" else (stack.driver_url, stack.driver_trust())

    async def visit():
        async with websockets.connect(f"ws{url[4:]}{LINK}", ssl=trust, **options) as link:
            assert link.subprotocol == ("flagfall" if as_a_browser else None)
            assert driver.token not in str(link.response_headers)
            assert json.loads(await link.recv()) == NO_WORK
            await (await link.ping())
            await link.send(json.dumps(town))
        assert link.close_code == 1000

    asyncio.run(asyncio.wait_for(visit(), 60))
    eventually(lambda: sightings(stack, driver, town) == [town])
    assert not [log for log in stack.state.glob("*.log") if driver.token in log.read_text()]


def test_a_handshake_is_refused_with_a_problem_document(stack):
    token = stack.driver().token
    expired = stack.token("driver", "late", exp=int(time.time()) - 1)
    good = (*UPGRADE, VERSION, KEY)
    for refusal, data in [
        ((401, "unauthenticated"), request("GET", LINK, *good)),
        ((401, "unauthenticated"),
         request("GET", f"{LINK}?token={token}&access_token={token}", *good)),
        ((401, "unauthenticated"), request("GET", LINK, *good, token=expired)),
        ((401, "unauthenticated"),
         request("GET", LINK, *good, f"Sec-WebSocket-Protocol: flagfall, bearer.{token}x")),
        ((401, "unauthenticated"),
         request("POST", "/v1/locations", f"Sec-WebSocket-Protocol: bearer.{token}", body=[])),
        ((403, "forbidden"), request("GET", LINK, *good, token=stack.rider().token)),
        ((400, "malformed_request"), request("GET", LINK, token=token)),
        ((400, "malformed_request"), request("GET", LINK, *UPGRADE, VERSION, token=token)),
        ((400, "malformed_request"), request("GET", LINK, *good[:3], KEY[:-4], token=token)),
        ((400, "malformed_request"),
         request("GET", LINK, *UPGRADE, "Sec-WebSocket-Version: 8", KEY, token=token)),
    ]:
        for url in stack.driver_url, stack.url():
            assert exchange(url, data, trust=stack.driver_trust()).refusal == refusal, (url, data)
    assert not [log for log in stack.state.glob("*.log") if token in log.read_text()]


def test_a_link_ends_with_its_token(stack):
    expiry = int(time.time()) + 3
    lasting = stack.token("driver", stack.driver().id, exp=2**62)
    with (Link(stack.driver_url, stack.token("driver", stack.driver().id, exp=expiry),
               stack.driver_trust()) as link,
          Link(stack.driver_url, lasting, stack.driver_trust()) as other):
        assert link.ending() == (1008, "unauthenticated")
        assert time.time() > expiry - 0.1
        other.say("sync")
        assert other.receive() == {**NO_WORK, "message": 1}


def test_a_suspension_ends_a_link_but_not_while_a_rider_is_aboard(stack, town):
    _, carrier, trip = ride_in(stack, town, "in_progress")
    idle = stack.driver()
    with link_of(stack, carrier) as carrying, link_of(stack, idle) as link:
        for driver in carrier, idle:
            stack.operator.put(f"/v1/suspensions/{driver.id}", {}).expect(200)
        assert link.ending() == (1008, "suspended")
        link.say(town)
        assert link.next_frame() is None
        assert idle.get(LINK).refusal == (403, "suspended")
        assert sightings(stack, idle, town) == []

        carrying.say(town, "sync")
        assert [each["id"] for each in carrying.await_answer(2)[-1]["trips"]] == [trip["id"]]
        with link_of(stack, carrier) as again:
            stack.operator.act(trip, "complete").expect(200)
            assert carrying.ending() == again.ending() == (1008, "suspended")


def test_a_drivers_fifth_link_replaces_the_oldest_and_the_rest_all_get_pushes(stack, town):
    driver = stack.driver(town)
    oldest, *links = [link_of(stack, driver) for _ in range(5)]
    assert oldest.ending() == (1008, "replaced")
    links.pop(1).socket.close()
    trip = stack.rider().book(town)
    assert len({link.await_offer(trip)["id"] for link in links}) == 1
