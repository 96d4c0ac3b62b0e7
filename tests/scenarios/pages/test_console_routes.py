"""What the console reads: the fleet, outlines, recent activity, and the audit trail."""
import json

import shapely.geometry

from harness.people import box, city_body, shifted
from harness.rides import ride_in, set_online
from harness.waiting import eventually


def city_at(stack, point):
    return stack.operator.get("/v1/places", **point).expect(200)["city"]


def entries_of(operator):
    return operator.get("/v1/audit", operator_id=operator.id).expect(200)["entries"]


def test_the_fleet_by_state_and_by_view(stack, town):
    path = f"/v1/cities/{city_at(stack, town)}/drivers"
    _, busy, _ = ride_in(stack, town, "accepted")
    busy.report(town)
    idle, resting = stack.driver(shifted(town, north_m=2000), 'a"\\b'), stack.driver(town)
    set_online(resting, False)

    def states(**view):
        fleet = stack.operator.get(path, **view).expect(200)
        return {driver["id"]: driver["state"] for driver in fleet["drivers"]}, fleet["counts"]

    counts = {"idle": 1, "offered": 0, "busy": 1, "offline": 1}
    eventually(lambda: states() == ({idle.id: "idle", busy.id: "busy", resting.id: "offline"},
                                    counts))
    assert states(south=town["lat"] + 0.01) == ({idle.id: "idle"}, counts)
    assert stack.rider().get(path).status == busy.get(path).status == 403


def test_a_thinned_outline_keeps_the_citys_shape(stack):
    border = shapely.geometry.Point(100, 60).buffer(0.2, 15000)
    stack.operator.put("/v1/cities/round", city_body(border.__geo_interface__)).expect(201)
    zone = {"name": "Square", "kind": "rank", "boundary": box(60, 100, 60.01, 100.01)}
    stack.operator.put("/v1/cities/round/zones/square", zone).expect(201)

    city, square = stack.rider().get("/v1/cities/round/outline").expect(200)["features"]
    ring, = city["geometry"]["coordinates"]
    assert len(ring) <= 20001 < len(border.exterior.coords)
    assert shapely.geometry.Polygon(ring).hausdorff_distance(border.simplify(1e-5)) < 1e-4
    assert square["properties"] == {"id": "square", "name": "Square", "kind": "rank"}


def test_activity_adds_up_a_citys_own_trips(stack, town):
    trips = [ride_in(stack, town, status)[2] for status in ("completed", "canceled", "accepted")]
    ride_in(stack, stack.operator.new_town(), "completed")
    minutes = stack.operator.get("/v1/activity", city=city_at(stack, town)).expect(200)["minutes"]
    sums = [sum(minute[name] for minute in minutes)
            for name in ("requested", "completed", "canceled", "fares")]
    assert sums == [3, 1, 1, trips[0]["fare"]["amount"]]


def test_every_daemon_audits_an_operators_changes_and_refusals(stack, town):
    operator = stack.person(type(stack.operator))
    place = operator.new_town()
    ride = {**stack.rider().ride(place, note="Flat 4"), "rider_id": stack.rider().id}
    operator.post("/v1/quotes", {"pickup": place, "dropoff": town, "rider_id": "anyone"})
    trip = operator.post("/v1/ride-requests", ride).expect(201)
    operator.act(trip, "complete").expect(409)
    operator.post("/v1/sales", {"title": "Seats", "stock": 1, "price": 1, "currency": "USD",
                                "per_buyer_limit": 1}).expect(201)

    eventually(lambda: [(entry["status"], entry["code"]) for entry in entries_of(operator)] == [
        (201, None), (409, "illegal_transition"), (201, None), (201, None)])
    sale, _, booking, _ = entries_of(operator)
    assert (sale["path"], sale["body"]["title"]) == ("/v1/sales", "Seats")
    assert "Flat 4" not in json.dumps(booking) and "pickup" not in booking["body"]
    assert stack.rider().get("/v1/audit").status == 403
