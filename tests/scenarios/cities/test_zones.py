"""Zones: what a point is in, the queues of airports and ranks, and what zones do to fares."""
import json
import signal

import pytest
import shapely.geometry

from harness.people import box, city_body, shifted
from harness.rides import match_of, offered, set_online
from harness.waiting import eventually
from harness.zones import city_at, put_zone, square

SETTINGS = {"round_ms": 100}


def place(driver):
    return next((queue["place"] for queue in driver.report().get("queues", [])), None)


def queue_up(stack, *points):
    drivers = []
    for point in points:
        drivers.append(stack.driver(point))
        eventually(lambda: place(drivers[-1]) == len(drivers))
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
    head.report(town)
    eventually(lambda: (place(nearest), place(head)) == (1, 2))


def queue(operator, path):
    return [driver["id"] for driver in operator.get(f"{path}/queue").expect(200)["drivers"]]


def zones_at(person, point):
    return person.get("/v1/places", **point).expect(200)["zones"]


def put_city(stack, name, boundary):
    assert stack.operator.put(f"/v1/cities/{name}", city_body(boundary)).status in (200, 201)


def features(path):
    return json.loads(path.read_text())["features"]


def test_new_yorks_zones_hold_what_shapely_says(own_stack, data):
    stack, airports = own_stack, data / "boundaries/nyc_airports.geojson"
    put_city(stack, "metro", box(40.4, -74.3, 41, -73.6))
    files = sorted(data.glob("boundaries/nyc_taxi_zones_*.geojson"))
    for arguments in [("--where", "LocationID=132", "--kind=airport", "metro", "jfk", airports),
                      *(("--each=LocationID", "--kind=area", "metro", file) for file in files)]:
        result = stack.flagfall("zone", "import", *arguments)
        assert result.returncode == 0, result.stderr
    shapes = [(str(each["properties"]["LocationID"]), shapely.geometry.shape(each["geometry"]))
              for file in files for each in features(file)]
    assert len(shapes) == 199
    for name, shape in shapes:
        inside = shape.buffer(0).representative_point()
        assert zones_at(stack.operator, {"lat": inside.y, "lon": inside.x}) == (
            [name, "jfk"] if name == "132" else [name])
    assert zones_at(stack.operator, {"lat": 40.69, "lon": -74.177}) == []
    stack.operator.delete("/v1/cities/metro").expect(204)


def test_cities_within_3_km_are_neighbours_until_a_boundary_moves(own_stack, data):
    names = ["jersey-city", "new-york", "newark"]
    for name in names:
        file = data / f"boundaries/census_{name.replace('-', '_')}.geojson"
        put_city(own_stack, name, json.loads(file.read_text()))

    def neighbours():
        return [sorted(own_stack.operator.get(f"/v1/cities/{name}").expect(200)["neighbours"])
                for name in names]

    assert neighbours() == [["new-york", "newark"], ["jersey-city"], ["jersey-city"]]
    put_city(own_stack, "newark", box(40.7, -74.5, 40.8, -74.4))
    assert neighbours() == [["new-york"], ["jersey-city"], []]
    own_stack.operator.delete("/v1/cities/new-york").expect(204)
    assert own_stack.operator.get("/v1/cities/jersey-city").expect(200)["neighbours"] == []


def test_an_import_keeps_settings_and_names_what_is_wrong(stack, town, tmp_path):
    file, city = tmp_path / "ranks.geojson", city_at(stack, town)
    file.write_text(json.dumps({"type": "FeatureCollection", "features": [
        {"type": "Feature", "properties": {"name": name, "code": code}, "geometry": square(at)}
        for name, code, at in [("São Bento", "a b", town), ("Pier 1", "A-B", shifted(town, 3000))]
    ]}))

    def run(*options):
        return stack.flagfall("zone", "import", city, *options, file)

    assert run("--each=name", "--kind=rank", "--surcharge=150").stdout.count("created") == 2
    assert run("--each=name", "--grace-s=9").stdout.count("replaced") == 2
    zone = stack.operator.get(f"/v1/cities/{city}/zones/sao-bento").expect(200)
    assert (zone["name"], zone["surcharge"], zone["grace_s"]) == ("São Bento", 150, 9)
    for options, said in [(["--each=code"], "both give the id a-b"), (["--each=x"], '"x"'),
                          (["one", "--where=name=x"], "no feature has"), (["one"], "--kind"),
                          (["one", "--where=name"], "PROPERTY=VALUE"), ([], "--help")]:
        result = run(*options)
        assert result.returncode == 1 and said in result.stderr
    assert zones_at(stack.operator, shifted(town, 3000)) == ["pier-1"]


def test_a_pickup_can_be_forbidden_where_a_drop_off_is_not(stack, town):
    path = put_zone(stack, town, "square", "no_pickup")
    rider = stack.rider()
    assert rider.post("/v1/ride-requests", rider.ride(town)).refusal[1] == "pickup_forbidden"
    stack.rider().book(shifted(town, -3000))
    stack.operator.delete(path).expect(204)
    rider.book(town)


def test_one_who_declines_or_goes_offline_goes_to_the_back(stack, town):
    path = put_zone(stack, town)
    first, second, third = queue_up(stack, shifted(town, 400), shifted(town, 300), town)
    set_online(first, False)
    eventually(lambda: queue(stack.operator, path) == [second.id, third.id])
    set_online(first)
    eventually(lambda: place(first) == 3)

    trip = stack.rider().book(town)
    second.answer(second.await_offer(trip), "decline").expect(200)
    third.await_offer(trip)
    eventually(lambda: [place(each) for each in (third, first, second)] == [1, 2, 3])
    assert first.get(f"{path}/queue").expect(200) == {
        "length": 3, "drivers": [{"id": first.id, "place": 2}]}
    stack.rider().get(f"{path}/queue").expect(403)


def test_a_head_whose_car_is_too_small_is_passed_over_and_stays_the_head(stack, town):
    put_zone(stack, town)
    head, van = queue_up(stack, town, shifted(town, 400))
    set_online(van, seats=7)
    trip = van.take(stack.rider().book(town, seats=6), "arrive", "start")
    assert offered(stack, trip) == [van.id]
    eventually(lambda: (place(head), place(van)) == (1, None))


def test_a_place_outlasts_silence_or_absence_only_for_the_grace(stack, town):
    patient = put_zone(stack, town, "patient")
    silent, away, present = drivers = queue_up(stack, town, town, town)
    strict = put_zone(stack, town, "strict", "rank", grace_s=2)
    eventually(lambda: [driver.report() for driver in drivers]
               and len(queue(stack.operator, strict)) == 3)
    away.report(shifted(town, 2000))
    eventually(lambda: away.report() and present.report()
               and queue(stack.operator, strict) == [present.id])
    assert queue(stack.operator, patient) == [driver.id for driver in drivers]
    eventually(lambda: silent.report() and present.report()
               and queue(stack.operator, strict) == [present.id, silent.id])


@pytest.mark.parametrize("mishap", [lambda stack: stack.kill("geo-svc"),
                                    lambda stack: stack.redis().flushall()], ids=["geo", "redis"])
def test_a_queue_outlives_geo_svc_and_redis(own_stack, mishap):
    town = own_stack.operator.new_town()
    put_zone(own_stack, town)
    head, second = queue_up(own_stack, shifted(town, 400), town)
    mishap(own_stack)
    own_stack.up()
    eventually(lambda: (place(second), place(head)) == (2, 1))
    eventually(lambda: len(own_stack.operator.nearby(town)) == 2)
    trip = head.take(own_stack.rider().book(town))
    assert offered(own_stack, trip) == [head.id]


def test_a_second_copy_has_the_same_zones_and_queues(own_stack):
    stack = own_stack
    url, copy = stack.start_copy("geo-svc")
    there, town = stack.operator.via(url), stack.operator.new_town()
    city, path = city_at(stack, town), put_zone(stack, town)
    eventually(lambda: zones_at(there, town) == ["airport"])
    drivers = [stack.driver().via(url), stack.driver(), stack.driver().via(url)]
    for number, driver in enumerate(drivers, 1):
        driver.report(town)
        eventually(lambda: place(driver) == number)
    order = [driver.id for driver in drivers]
    eventually(lambda: queue(there, path) == queue(stack.operator, path) == order)

    # The copy never sees the city gone, and must still forget what was in it.
    copy.send_signal(signal.SIGSTOP)
    try:
        stack.operator.delete(f"/v1/cities/{city}").expect(204)
        put_city(stack, city, square(town, 9000))
        assert zones_at(stack.operator, town) == []
        path = put_zone(stack, town, "rank", "rank")
    finally:
        copy.send_signal(signal.SIGCONT)
    eventually(lambda: zones_at(there, town) == ["rank"])
    eventually(lambda: [(each["zone"], each["place"])
                        for each in drivers[2].report().get("queues", [])] == [("rank", 1)])


def test_a_pooled_ride_takes_the_head_of_the_queue_and_the_next_may_share_that_car(stack, town):
    put_zone(stack, town)
    kerb = shifted(town, 300)
    head, second, nearest = queue_up(stack, shifted(town, 280), shifted(town, -400), kerb)
    first = stack.rider().book(kerb, product="pool")
    assert eventually(lambda: offered(stack, first)) == [head.id]
    head.take(first)
    eventually(lambda: (reply := head.report())["trips"] and not reply["offers"])
    joining = stack.rider().book(kerb, product="pool")
    assert eventually(lambda: offered(stack, joining)) == [head.id]
    head.take(joining)
    crowd = stack.rider().book(kerb, product="pool", seats=4)
    assert eventually(lambda: offered(stack, crowd)) == [second.id]
    assert place(nearest) == 3


@pytest.mark.parametrize("inner", ["a-terminal", "terminal"])
def test_a_rank_inside_an_airport_serves_its_own_pickups(stack, town, inner):
    put_zone(stack, town)
    put_zone(stack, town, inner, "rank", boundary=square(town, 100))
    in_car_park, = queue_up(stack, shifted(town, 400))
    at_rank = stack.driver(town)
    eventually(lambda: len(at_rank.report().get("queues", [])) == 2)
    trip = stack.rider().book(town)
    assert (trip["queue"], eventually(lambda: offered(stack, trip))) == (inner, [at_rank.id])
    in_car_park.take(stack.rider().book(shifted(town, 200)))


def test_a_flat_fare_cannot_be_set_to_a_zone_that_the_city_lacks(stack, town):
    path, centre = put_zone(stack, town), shifted(town, 3000)
    terms = {"name": "Airport", "kind": "airport", "flat_fare": 7000, "flat_fare_zone": "centre"}
    assert stack.operator.put(path, terms).expect(422)["errors"] == [
        {"field": "flat_fare_zone", "message": "must name a zone of this city"}]
    assert stack.operator.get(path).expect(200)["flat_fare"] == 0

    put_zone(stack, centre, "centre", "area", flat_fare=900, flat_fare_zone="centre")
    stack.operator.put(path, terms).expect(200)
    assert stack.rider().book(town)["fare"]["amount"] == 7000
