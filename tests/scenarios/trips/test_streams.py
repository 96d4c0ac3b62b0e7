"""Live streams of a trip and of a driver."""
import contextlib
import json
import time

from harness.client import Client
from harness.people import shifted
from harness.rides import assign, idle_driver, ride_in, set_online
from harness.waiting import eventually

DRIVER_STREAM = "/v1/drivers/me/stream"


def target(trip):
    return f"/v1/trips/{trip['id']}/stream"


def place(event):
    return event.name == "position" and {"lat": event.data["lat"], "lon": event.data["lon"]}


def follow_to(stream, point):
    """The events before the car is shown at the point."""
    events = []
    for event in stream:
        if place(event) == point:
            return events
        events.append(event)
    raise AssertionError(f"the stream ended after {events}")


def test_a_stream_gives_the_history_live_and_ends_with_the_trip(stack, town):
    rider, driver, trip = ride_in(stack, town, "accepted")
    with rider.stream(target(trip)) as stream:
        events = [next(iter(stream)), next(iter(stream))]
        for action in ("arrive", "start", "complete"):
            driver.act(trip, action).expect(200)
            events.append(next(iter(stream)))
        assert list(stream) == []
    assert [event.data for event in events] == rider.events(trip)
    assert [event.id for event in events] == ["1", "2", "3", "4", "5"]


def test_a_stream_resumes_after_the_last_event_seen(stack, town):
    rider, driver, trip = ride_in(stack, town, "in_progress")
    with rider.stream(target(trip), 2) as behind, rider.stream(target(trip), 4) as current:
        driver.act(trip, "complete").expect(200)
        assert [event.id for event in behind] == ["3", "4", "5"]
        assert [event.id for event in current] == ["5"]

    for last_id, status in (("5", 204), ("99", 204), ("-1", 422), ("x", 422), ("9" * 30, 422)):
        assert rider.call("GET", target(trip), headers={"Last-Event-ID": last_id}).status == status


def test_a_rider_sees_the_car_only_while_it_is_theirs(stack, town):
    points = [shifted(town, 100 * step) for step in range(4)]
    rider, first = stack.rider(), stack.driver(points[0])
    trip = rider.book(town)
    first.await_offer(trip)
    with rider.stream(target(trip)) as stream:
        first.report(points[1], heading_deg=90)
        first.take(trip)
        assert [event.id for event in follow_to(stream, points[1])] == ["1", "2"]

        # The same car takes another rider, whose stream shows that a look has been and gone.
        first.act(trip, "cancel").expect(200)
        next_rider, _, next_trip = ride_in(stack, town, "accepted", first)
        first.report(points[2])
        with next_rider.stream(target(next_trip)) as next_stream:
            follow_to(next_stream, points[2])

        stack.driver(points[3]).take(trip)
        assert [event.id for event in follow_to(stream, points[3])] == ["3", "4"]


def test_a_driver_who_loses_the_trip_loses_its_stream(stack, town):
    _, driver, trip = ride_in(stack, town, "accepted")
    with driver.stream(target(trip), 2) as stream:
        stack.operator.act(trip, "unassign").expect(200)
        assign(stack, trip, stack.driver(town)).expect(200)
        assert list(stream) == []


def test_a_drivers_stream_carries_offers_and_trips(stack, town):
    rider, driver = stack.rider(), stack.driver(town)
    with driver.stream(DRIVER_STREAM) as stream:
        assert next(iter(stream)).data == driver.state()
        trip = rider.book(town)
        offer, = stream.until(lambda event: event.data["offers"]).data["offers"]
        driver.answer(offer).expect(200)
        busy = stream.until(lambda event: event.data["trips"])

    with driver.stream(DRIVER_STREAM, busy.id) as stream:
        rider.act(trip, "cancel").expect(200)
        assert next(iter(stream)).data["trips"] == []


def test_a_suspension_ends_streams(stack, town):
    rider, driver, trip = ride_in(stack, town, "accepted")
    with rider.stream(target(trip), 2) as riders, driver.stream(DRIVER_STREAM) as drivers:
        for person in (rider, driver):
            stack.operator.put(f"/v1/suspensions/{person.id}").expect(200)
        assert list(riders) == []
        assert list(drivers)


def test_a_stream_ends_when_its_token_does(stack):
    expires_at = int(time.time()) + 3
    brief = Client(stack.url(), stack.token("driver", stack.driver().id, exp=expires_at))
    with brief.stream(DRIVER_STREAM) as stream:
        assert len(list(stream)) == 1
    assert time.time() >= expires_at


def test_a_caller_has_at_most_20_streams_and_a_hang_up_frees_one(stack, town):
    rider, driver, trip = ride_in(stack, town, "accepted")
    for _ in range(21):
        assert rider.get("/v1/trips/none/stream").refusal == (404, "not_found")
    with contextlib.ExitStack() as opened:
        streams = [opened.enter_context(rider.stream(target(trip))) for _ in range(20)]
        assert rider.get(target(trip)).refusal == (429, "too_many_streams")
        opened.enter_context(driver.stream(target(trip)))
        streams[0].__exit__()
        eventually(lambda: rider.get("/v1/trips/none/stream").status == 404)


def test_a_reader_that_stalls_is_cut_off_and_can_resume(stack, town):
    rider, driver, trip = ride_in(stack, town, "searching")
    operator = stack.operator.via(stack.url("trip-svc"))
    # Each of these bytes is six in JSON, so the history soon outgrows the kernel's buffers.
    command = {"trip_id": trip["id"], "driver_id": driver.id, "reason": "\x01" * 500,
               "caller": {"role": "operator", "id": operator.id}}
    with operator.stream(target(trip)) as stalled:
        stack.sql("""SELECT count(trips.trip_apply(%s::jsonb || jsonb_build_object(
                         'action', (ARRAY['unassign', 'assign'])[step %% 2 + 1])))
                     FROM generate_series(1, 2001) AS step""", json.dumps(command))
        # Only dispatch-svc's stream is left.
        eventually(lambda: "\nflagfall_streams 1\n" in operator.get("/metrics").text)
        text = stalled.response.read().decode()
    assert 1 < text.count("\n\n") < 2002

    rider.act(trip, "cancel").expect(200)
    with operator.stream(target(trip), 2001) as resumed:
        assert [event.id for event in resumed] == ["2002", "2003"]


def test_a_stream_hears_of_a_change_made_through_another_copy(stack, town):
    url, copy = stack.start_copy("trip-svc")
    rider, driver = stack.rider(), idle_driver(stack)
    trip = rider.book(town)
    with rider.via(url).stream(target(trip), 1) as riders, \
            driver.via(url).stream(DRIVER_STREAM) as drivers:
        set_online(driver, seats=7)
        drivers.until(lambda event: event.data["vehicle"]["seats"] == 7)
        rider.act(trip, "cancel").expect(200)
        assert [event.data["status"] for event in riders] == ["canceled"]
    copy.terminate()
    assert copy.wait() == 0
