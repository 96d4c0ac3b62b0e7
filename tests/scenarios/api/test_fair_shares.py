"""However much one caller asks for at once, the others are served."""
import collections
import contextlib
import select
import urllib.parse

import pytest

from harness.people import Operator
from harness.rides import ride_in
from harness.waiting import eventually
from harness.wire import Wire, request


@contextlib.contextmanager
def locked(stack, statement, *parameters):
    with stack.database() as database:
        database.cursor().execute(statement, parameters or None)
        yield


def send_many(wires, stack, person, method, target, count):
    data = request(method, target, token=person.token)
    return [wires.enter_context(Wire(stack.url("trip-svc"), data)) for _ in range(count)]


def answered(wires):
    return [wire for wire in wires if select.select([wire.socket], [], [], 0)[0]]


def outcomes(wires, method, target):
    return collections.Counter(wire.reply(method, target).refusal for wire in wires)


def period(stack, town):
    city = stack.operator.get("/v1/places", **town).expect(200)["city"]
    return urllib.parse.urlencode({"city": city, "from": "2026-03-08", "to": "2026-03-08"})


def test_drivers_who_ask_for_statements_in_a_loop_leave_a_slot_for_another(stack, town):
    target = f"/v1/statements/me?{period(stack, town)}"
    with contextlib.ExitStack() as wires:
        with stack.frozen("geo-svc"):
            first = send_many(wires, stack, stack.driver(), "GET", target, 8)
            eventually(lambda: len(answered(first)) >= 4)
            second = send_many(wires, stack, stack.driver(), "GET", target, 8)
            eventually(lambda: len(answered(second)) >= 7)
            other = send_many(wires, stack, stack.driver(), "GET", target, 1)
            stack.operator.get("/v1/suspensions").expect(200)  # so that one has been read by now
        assert outcomes(other, "GET", target) == {(200, None): 1}
        assert outcomes(first, "GET", target) == {(200, None): 2, (429, "rate_limited"): 6}
        assert outcomes(second, "GET", target) == {(200, None): 1, (429, "rate_limited"): 7}


def test_an_operator_has_the_whole_of_a_route_that_is_only_for_operators(stack, town):
    target = f"/v1/exports/trips?{period(stack, town)}"
    with contextlib.ExitStack() as wires:
        with stack.frozen("geo-svc"):
            calls = send_many(wires, stack, stack.operator, "GET", target, 3)
            eventually(lambda: answered(calls))
        assert outcomes(calls, "GET", target) == {(200, None): 2, (503, "overloaded"): 1}


@pytest.mark.parametrize("who, action, share", [
    ("rider", "cancel", 4), ("operator", "cancel", 8), ("rider", "sos", 1)])
def test_one_caller_whose_calls_are_slow_holds_only_a_share_of_the_database(stack, town, who,
                                                                            action, share):
    rider, driver, trip = ride_in(stack, town, "accepted")
    caller = rider if who == "rider" else stack.person(Operator)
    target = f"/v1/trips/{trip['id']}/{action}"

    def waiting():
        return stack.sql("SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
                         " AND query ~ 'trip_apply|alarm_raise'")[0][0]

    with contextlib.ExitStack() as wires:
        with locked(stack, "SELECT FROM trips.trips WHERE id = %s FOR UPDATE", trip["id"]):
            calls = send_many(wires, stack, caller, "POST", target, 40)
            eventually(lambda: waiting() >= share)
            assert driver.trip(trip)["status"] == "accepted"
            assert waiting() == share
        assert {status for status, _ in outcomes(calls, "POST", target)} <= {200, 201, 409, 503}
