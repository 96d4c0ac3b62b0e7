"""The rules table, written out again here, and what follows from its rows."""
import pytest

from harness.people import shifted
from harness.rides import (assign, await_round, idle_driver, offered, ride_in, set_online, statuses,
                           unix_time)
from harness.waiting import eventually

ACTIONS = {"rider": ["cancel"],
           "driver": ["arrive", "start", "complete", "cancel", "no-show", "undeliverable"],
           "operator": ["assign", "unassign", "arrive", "start", "complete", "cancel", "no-show",
                        "undeliverable"]}
CANCELS = {("rider", "cancel"): "canceled", ("operator", "cancel"): "canceled"}
HAND_BACKS = {("driver", "cancel"): "searching", ("operator", "unassign"): "searching"}
RULES = {
    "searching": {**CANCELS, ("operator", "assign"): "accepted"},
    "accepted": {**CANCELS, **HAND_BACKS, ("driver", "arrive"): "arrived",
                 ("operator", "arrive"): "arrived"},
    "arrived": {**CANCELS, **HAND_BACKS, ("driver", "start"): "in_progress",
                ("operator", "start"): "in_progress", ("driver", "no-show"): "canceled",
                ("operator", "no-show"): "canceled"},
    "in_progress": {("driver", "complete"): "completed", ("operator", "complete"): "completed",
                    ("operator", "cancel"): "canceled"},
    "completed": {}, "canceled": {}, "expired": {},
}
EVERY_ACTION = sorted({action for actions in ACTIONS.values() for action in actions})


def attempt(stack, ride, role, action):
    rider, driver, trip = ride
    body = {"driver_id": driver.id} if action == "assign" else None
    return {"rider": rider, "driver": driver, "operator": stack.operator}[role].act(
        trip, action, body)


@pytest.mark.parametrize("status", [status for status in RULES if RULES[status]])
def test_each_rule_applies(stack, status):
    town = stack.operator.new_town(no_show_s=0)
    for (role, action), outcome in RULES[status].items():
        rider, driver, before = ride = ride_in(stack, town, status)
        after = attempt(stack, ride, role, action).expect(200)
        assert (after["status"], after["version"]) == (outcome, before["version"] + 1)
        assert rider.trip(before) == after
        last = rider.events(before)[-1]
        assert (last["actor"], last["action"]) == (role, action.replace("-", "_"))
        stops = {"accepted": 2, "arrived": 2, "in_progress": 1}.get(outcome, 0)
        assert len(driver.state()["stops"]) == stops, (role, action)


@pytest.mark.parametrize("status", RULES)
def test_everything_else_is_refused_and_changes_nothing(stack, status):
    town = stack.operator.new_town(search_s=1 if status == "expired" else 300)
    rider, driver, trip = ride = ride_in(stack, town, status)
    for role in ACTIONS:
        for action in (action for action in EVERY_ACTION if (role, action) not in RULES[status]):
            if action not in ACTIONS[role]:
                expected = (403, "forbidden")
            elif role == "driver" and not trip["driver_id"]:
                expected = (404, "not_found")
            else:
                expected = (409, "illegal_transition")
            assert attempt(stack, ride, role, action).refusal == expected, (role, action)
    assert rider.trip(trip) == trip


def test_other_peoples_trips_do_not_exist(stack, town):
    rider, driver, trip = ride_in(stack, town, "arrived")
    # The last two have a party's id, in the other party's role.
    for stranger in (stack.rider(), stack.driver(), stack.rider(driver.id),
                     stack.driver(name=rider.id)):
        replies = [stranger.get(f"/v1/trips/{trip['id']}{end}")
                   for end in ("", "/events", "/stream")]
        replies += [stranger.act(trip, action) for action in ACTIONS[stranger.role]]
        replies.append(stranger.get("/v1/trips/current"))
        assert {reply.refusal for reply in replies} == {(404, "not_found")}
    assert rider.trip(trip) == trip
    missing = {"id": "00000000-0000-7000-8000-000000000000"}
    assert stack.operator.act(missing, "cancel").refusal == (404, "not_found")


def test_other_peoples_offers_do_not_exist(stack, town):
    rider, driver = stack.rider(), stack.driver(town)
    trip = rider.book(town)
    offer = driver.await_offer(trip)
    assert driver.get(f"/v1/trips/{trip['id']}").refusal == (404, "not_found")
    for action in ("accept", "decline"):
        assert stack.driver().answer(offer, action).refusal == (404, "not_found")
        for other in (rider, stack.operator):
            assert other.post(f"/v1/offers/{offer['id']}/{action}").refusal == (403, "forbidden")
    driver.answer(offer).expect(200)
    for action in ("accept", "decline"):
        assert driver.answer(offer, action).refusal == (409, "offer_answered")


def test_a_no_show_must_wait(stack, town):
    _, driver, trip = ride_in(stack, town, "arrived")
    assert driver.act(trip, "no-show").refusal == (409, "too_early")

    rider, driver, trip = ride_in(stack, stack.operator.new_town(no_show_s=1), "arrived")
    eventually(lambda: driver.act(trip, "no-show").status == 200)
    arrived, canceled = rider.events(trip)[-2:]
    assert unix_time(canceled["at"]) - unix_time(arrived["at"]) >= 0.999


def test_assigning_takes_the_trip_from_whoever_has_its_offer(stack, town):
    holder, chosen = stack.driver(town), stack.driver(shifted(town, 40000))
    trip = stack.rider().book(town)
    offer = holder.await_offer(trip)
    assert assign(stack, trip, chosen).expect(200)["driver_id"] == chosen.id
    assert holder.answer(offer).refusal == (409, "offer_taken")
    eventually(lambda: holder.report()["offers"] == [] and chosen.report()["trips"])


def test_assigning_needs_a_free_and_suitable_driver(stack, town):
    _, busy, _ = ride_in(stack, town, "accepted")
    offline, suspended = stack.driver(), idle_driver(stack)
    set_online(offline, False)
    stack.operator.put(f"/v1/suspensions/{suspended.id}").expect(200)
    trip = stack.rider().book(town, seats=5)
    for driver, code in [(busy, "driver_busy"), (offline, "driver_unavailable"),
                         (suspended, "driver_unavailable"), (stack.driver(), "driver_unavailable"),
                         (idle_driver(stack), "vehicle_unsuitable")]:
        assert assign(stack, trip, driver).refusal == (409, code)
    assert stack.operator.trip(trip) == trip


@pytest.mark.parametrize("role, action", HAND_BACKS)
def test_a_trip_handed_back_goes_to_another_driver(stack, town, role, action):
    rider, first = stack.rider(), stack.driver(town)
    trip = first.take(rider.book(town), "arrive")
    back = attempt(stack, (rider, first, trip), role, action).expect(200)
    assert (back["driver_id"], back["vehicle"]) == (None, None)
    assert first.get(f"/v1/trips/{trip['id']}").refusal == (404, "not_found")
    eventually(lambda: stack.operator.nearby_ids(town) == [first.id])
    await_round(stack)

    second = stack.driver(shifted(town, 2000))
    second.take(trip)
    assert offered(stack, trip) == [first.id, second.id]
    assert statuses(rider, trip) == ["searching", "accepted", "arrived", "searching", "accepted"]


def test_history_shows_each_party_only_what_is_theirs(stack, town):
    rider, first, trip = ride_in(stack, town, "accepted")
    first.act(trip, "cancel", {"reason": "Flat tyre"}).expect(200)
    second = idle_driver(stack)
    assign(stack, trip, second).expect(200)

    assert [event.get("reason") for event in stack.operator.events(trip)] == [
        None, None, "Flat tyre", None]
    assert [event.get("driver_id") for event in second.events(trip)] == [None] * 3 + [second.id]
    for party in (rider, second):
        assert not any({"reason", "actor_id"} & set(event) for event in party.events(trip))


def test_a_silent_driver_loses_the_trip_until_the_rider_is_aboard(stack):
    town = stack.operator.new_town(silence_s=3)
    _, _, aboard = ride_in(stack, town, "in_progress")
    _, talker, heard = ride_in(stack, town, "accepted", stack.driver(shifted(town, 40000)))
    silent = [talker.report() and ride_in(stack, town, status)[2]
              for status in ("accepted", "arrived")]

    eventually(lambda: talker.report() and all(
        stack.operator.trip(trip)["status"] == "searching" for trip in silent))
    assert [stack.operator.trip(trip) for trip in (heard, aboard)] == [heard, aboard]
    for trip in silent:
        last = stack.operator.events(trip)[-1]
        assert (last["actor"], last["action"]) == ("timer", "unassign")
        assert unix_time(last["at"]) - unix_time(trip["updated_at"]) >= 2.999
