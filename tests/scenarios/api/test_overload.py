"""What a daemon does with more than it can take, and with a dependency that has stalled."""
import collections
import contextlib
import select

from harness.client import Client
from harness.geo import sightings
from harness.locks import postgres_frozen
from harness.people import shifted
from harness.rides import ride_in
from harness.waiting import eventually
from harness.wire import Wire, request


def breaker_is_open(stack, daemon, dependency):
    metrics = Client(stack.url(daemon)).get("/metrics").text
    return f'flagfall_breaker_open{{dependency="{dependency}"}} 1' in metrics


@contextlib.contextmanager
def crowd(url, data, count):
    with contextlib.ExitStack() as wires:
        yield [wires.enter_context(Wire(url, data)) for _ in range(count)]


def answered(wires):
    return [wire for wire in wires if select.select([wire.socket], [], [], 0)[0]]


def test_calls_that_wait_too_long_for_the_database_are_shed_and_change_nothing(own_stack):
    stack = own_stack
    _, driver, trip = ride_in(stack, stack.operator.new_town(), "accepted")
    path = f"/v1/trips/{trip['id']}/unassign"
    unassign = request("POST", path, token=stack.operator.token)
    with stack.database() as database:
        database.cursor().execute("SELECT FROM trips.trips WHERE id = %s FOR UPDATE", [trip["id"]])
        with crowd(stack.url("trip-svc"), unassign, 200) as wires:
            assert wires[-1].reply().refusal == (503, "overloaded")
            # The daemon may have read them in another order, and so shed that one early.
            eventually(lambda: len(answered(wires[:-1])) >= 150)
            database.rollback()
            outcomes = collections.Counter(wire.reply("POST", path).refusal for wire in wires[:-1])
    assert outcomes[200, None] == 1
    assert outcomes[503, "overloaded"] >= 150
    assert stack.operator.trip(trip)["version"] == trip["version"] + 1


def test_bookings_past_the_limit_are_refused_while_the_rest_still_wait(own_stack):
    stack = own_stack
    body = stack.rider().ride(stack.operator.new_town(), rider_id="the caller")
    bookings = [request("POST", "/v1/ride-requests", token=stack.token("operator", f"desk-{desk}"),
                        body=body) for desk in range(300)]
    with contextlib.ExitStack() as later:
        with stack.frozen("geo-svc"):
            wires = [later.enter_context(Wire(stack.url("dispatch-svc"), booking))
                     for booking in bookings]
            eventually(lambda: len(answered(wires)) == 300 - 256)
            refused = answered(wires)
            assert {wire.reply().refusal for wire in refused} == {(503, "overloaded")}
        statuses = [wire.reply("POST", "/v1/ride-requests").status
                    for wire in wires if wire not in refused]
    assert statuses.count(201) == 1


def test_a_breaker_opens_on_a_silent_daemon_and_closes_when_it_answers(own_stack):
    stack = own_stack
    town, rider = stack.operator.new_town(), stack.rider()
    quote = request("POST", "/v1/quotes", token=rider.token, body=rider.ride(town))
    with stack.frozen("geo-svc"):
        with crowd(stack.url("dispatch-svc"), quote, 6) as wires:
            assert {wire.reply().refusal for wire in wires} == {(503, "unavailable")}
        assert breaker_is_open(stack, "dispatch-svc", "geo-svc")
    eventually(lambda: rider.post("/v1/quotes", rider.ride(town)).status == 200)
    assert not breaker_is_open(stack, "dispatch-svc", "geo-svc")


def test_reports_and_searches_do_without_a_stalled_postgres(own_stack):
    stack = own_stack
    town = stack.operator.new_town()
    with postgres_frozen(stack):
        driver = stack.driver(town)
        eventually(lambda: driver.report() and breaker_is_open(stack, "geo-svc", "postgres"), 40)
        assert driver.report(shifted(town, 2000))["accepted"] == 1
        assert sightings(stack, driver, town) == [driver.at]
