"""Zones: what a point is in, the queues of airports and ranks, and what zones do to fares."""
from harness.people import box, shifted
from harness.rides import match_of, offered
from harness.waiting import eventually


def square(centre, half_m=500):
    low, high = shifted(centre, -half_m, -half_m), shifted(centre, half_m, half_m)
    return box(low["lat"], low["lon"], high["lat"], high["lon"])


def city_at(stack, point):
    return stack.operator.get("/v1/places", **point).expect(200)["city"]


def put_zone(stack, centre, zone="airport", kind="airport", **terms):
    path = f"/v1/cities/{city_at(stack, centre)}/zones/{zone}"
    body = {"name": zone.title(), "kind": kind, "boundary": square(centre), **terms}
    assert stack.operator.put(path, body).status in (200, 201)
    return path


def place(driver):
    return next((queue["place"] for queue in driver.report().get("queues", [])), None)


def queue_up(stack, *points):
    drivers = [stack.driver(point) for point in points]
    eventually(lambda: [place(driver) for driver in drivers] == list(range(1, len(points) + 1)))
    return drivers


def test_the_head_of_the_queue_goes_first_and_keeps_the_place_if_the_rider_cancels(stack, town):
    put_zone(stack, town)
    head, nearest = queue_up(stack, shifted(town, 400), town)
    head.report(shifted(town, 2000))
    rider = stack.rider()
    trip = head.take(rider.book(town))
    assert match_of(stack, trip)["reason"] == "queue"
    rider.act(trip, "cancel").expect(200)
    eventually(lambda: head.report(shifted(town, 400))["trips"] == [])
    assert place(head) == 1

    trip = head.take(rider.book(town), "arrive", "start", "complete")
    assert offered(stack, trip) == [head.id]
    eventually(lambda: (place(nearest), place(head)) == (1, 2))
