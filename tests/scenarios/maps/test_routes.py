"""Routes and tables on small maps, whose right answers can be seen by eye."""
import pytest
from harness.geo import distance_m
from harness.maps import Map, decode_polyline, import_map, route
from harness.people import box, city_body


@pytest.fixture
def drawn(town):
    return Map(town)


@pytest.fixture
def length(stack, drawn, tmp_path):
    """Imports the map when it is first asked, and gives the length of a route on it."""
    loaded = []

    def ask(start, end):
        loaded[:] = loaded or [drawn.load(stack, tmp_path)]
        found = route(stack.operator, drawn.point(start), drawn.point(end))
        assert found["source"] == "map"
        return pytest.approx(found["distance_m"], abs=2)
    return ask


def shortcut(drawn, **tags):
    """A street of 400 m, beside a way round of 2,400 m. The route's ends add 100 m each."""
    drawn.street((-200, 0), (0, 0))
    drawn.street((400, 0), (600, 0))
    drawn.street((0, 0), (0, 1000), (400, 1000), (400, 0))
    drawn.street((0, 0), (200, 0), (400, 0), **tags)


WEST, EAST, SHORT, LONG = (-100, 0), (500, 0), 600, 2600


def test_a_route_follows_the_streets_between_the_nearest_places_on_them(stack, drawn, tmp_path):
    drawn.street((0, 0), (300, 0), (300, 400), (700, 400), maxspeed=45)
    drawn.load(stack, tmp_path)
    for ends, step in ((((100, -40), (600, 430)), 1), (((600, 430), (100, -40)), -1)):
        found = route(stack.rider(), *map(drawn.point, ends))
        assert (found["distance_m"], found["duration_s"], found["source"]) == (900, 90, "map")
        corners = [(100, 0), (300, 0), (300, 400), (600, 400)][::step]
        line = decode_polyline(found["polyline"])
        assert len(line) == len(corners)
        assert all(distance_m(at, drawn.point(corner)) < 1 for at, corner in zip(line, corners))


@pytest.mark.parametrize("tags, there, back", [
    ({}, SHORT, SHORT),
    ({"oneway": "yes"}, SHORT, LONG),
    ({"oneway": "-1"}, LONG, SHORT),
    ({"oneway": "reversible"}, LONG, LONG),
    ({"junction": "roundabout"}, SHORT, LONG),
    ({"highway": "motorway"}, SHORT, LONG),
    ({"highway": "motorway", "oneway": "no"}, SHORT, SHORT),
    ({"highway": "footway"}, LONG, LONG),
    ({"access": "no", "psv": "yes"}, LONG, LONG),
    ({"access": "no", "motorcar": "yes"}, SHORT, SHORT),
    ({"motor_vehicle__backward": "no"}, SHORT, LONG),
    ({"access": "private"}, LONG, LONG),
    ({"motor_vehicle": "agricultural;destination"}, LONG, LONG),
    ({"access": "employees"}, LONG, LONG),
    ({"impassable": "yes"}, LONG, LONG),
    ({"maxheight": "1,5"}, LONG, LONG),
    ({"maxwidth__physical": "5 ft"}, LONG, LONG),
    ({"maxwidth": "5'9\""}, LONG, LONG),
    ({"maxwidth": "5'11\"", "maxheight": "default"}, SHORT, SHORT),
    ({"maxspeed": "4"}, LONG, LONG),
    ({"maxspeed": "4 mph"}, SHORT, SHORT),
], ids=str)
def test_a_street_is_driven_as_its_tags_allow(drawn, length, tags, there, back):
    shortcut(drawn, **tags)
    assert (length(WEST, EAST), length(EAST, WEST)) == (there, back)


@pytest.mark.parametrize("tags, metres", [
    ({"barrier": "bollard"}, LONG),
    ({"barrier": "bollard", "motor_vehicle": "yes"}, SHORT),
    ({"barrier": "gate"}, SHORT),
    ({"barrier": "gate", "access": "private"}, LONG),
    ({"barrier": "toll_booth"}, SHORT),
    ({"barrier": "height_restrictor", "maxheight": "1.5"}, LONG),
    ({"barrier": "height_restrictor", "maxheight": "2.1"}, SHORT),
], ids=str)
def test_a_barrier_stops_through_traffic_but_both_its_sides_can_be_reached(drawn, length, tags,
                                                                           metres):
    shortcut(drawn)
    drawn.node((200, 0), **tags)
    assert length(WEST, EAST) == metres
    assert (length(WEST, (150, 0)), length((250, 0), EAST)) == (250, 250)


def test_a_private_street_is_driven_to_reach_a_door_on_it(drawn, length):
    shortcut(drawn, access="private")
    assert (length(WEST, (300, 0)), length((300, 0), EAST)) == (400, 200)


def test_a_place_just_behind_on_a_one_way_street_is_round_the_block(drawn, length):
    drawn.street((0, 0), (200, 0), (200, 200), (0, 200), (0, 0), oneway="yes")
    assert (length((50, 0), (150, 0)), length((150, 0), (50, 0))) == (100, 700)


def test_turns_count_so_a_route_does_not_zigzag(stack, drawn, tmp_path):
    drawn.grid()
    drawn.load(stack, tmp_path)
    found = route(stack.operator, drawn.point((100, 200)), drawn.point((600, 700)))
    line = decode_polyline(found["polyline"])
    assert any(distance_m(at, drawn.point((600, 200))) < 1 for at in line)


@pytest.mark.parametrize("tags, left, straight", [
    ({"restriction": "no_left_turn"}, False, True),
    ({"restriction": "only_left_turn"}, True, False),
    ({"restriction__motorcar": "no_left_turn"}, False, True),
    ({"restriction__hgv": "no_left_turn"}, True, True),
    ({"restriction": "no_left_turn", "except": "bicycle;motorcar"}, True, True),
    ({"restriction": "no_left_turn", "except": "psv"}, False, True),
], ids=str)
def test_a_turn_is_restricted_at_a_node(drawn, length, tags, left, straight):
    ways = drawn.grid()
    drawn.relation(("from", ways[(200, 400), (400, 400)]), ("via", drawn.node((400, 400))),
                   ("to", ways[(400, 400), (400, 600)]), type="restriction", **tags)
    assert (length((300, 400), (400, 500)) == 200) == left
    assert (length((300, 400), (500, 400)) == 200) == straight
    assert length((400, 300), (400, 500)) == 200


@pytest.mark.parametrize("kind", ["no_left_turn", "only_left_turn"])
def test_a_restriction_through_ways_binds_only_those_who_come_its_way(drawn, length, kind):
    """Three side streets leave a main street. Only the last has a turning circle."""
    main = [drawn.street((east, 0), (east + 200, 0)) for east in range(0, 800, 200)]
    drawn.street((200, 0), (200, -200))
    drawn.street((400, 0), (400, -200))
    goal = drawn.street((600, 0), (600, 200))
    drawn.relation(("from", main[0]), ("via", main[2]), ("via", main[1]), ("to", goal),
                   type="restriction", restriction=kind)
    assert (length((100, 0), (600, 100)) == 600) == (kind == "only_left_turn")
    assert (length((100, 0), (700, 0)) == 600) == (kind == "no_left_turn")
    assert length((100, 0), (500, 0)) == 400
    assert (length((200, -100), (600, 100)), length((200, -100), (700, 0))) == (600, 600)


def test_a_point_snaps_past_streets_that_cannot_be_reached(drawn, length):
    drawn.grid()
    drawn.street((50, 30), (150, 30))
    drawn.street((50, 40), (150, 40), highway="footway")
    assert length((100, 35), (700, 0)) == 600


def test_a_door_beside_a_motorway_is_on_its_own_street(drawn, length):
    drawn.street((0, 0), (1000, 0), (3000, 0), (3000, 50))
    drawn.street((3000, 50), (0, 50), highway="motorway", oneway="no")
    assert length((100, 30), (500, 0)) == 400
    assert length((100, 49), (500, 50)) == 400


def test_without_a_street_near_or_a_route_the_reply_is_an_estimate_and_says_so(stack, drawn,
                                                                               tmp_path):
    drawn.street((0, 0), (1000, 0))
    drawn.street((0, 2000), (1000, 2000))
    drawn.load(stack, tmp_path)
    here, along, island, field = map(drawn.point, [(0, 0), (500, 0), (0, 2000), (0, -900)])
    for end in (island, field):
        found = route(stack.operator, here, end)
        assert found["source"] == "estimate" and found["distance_m"] > distance_m(here, end)
        assert len(decode_polyline(found["polyline"])) == 2

    def table(*ends):
        return stack.operator.post("/v1/travel-times", {"from": [here], "to": ends}).expect(200)
    assert table(here, along, island) == {"durations_s": [[0, 72, None]], "source": "map"}
    assert table(along, field) == {
        "durations_s": [[72, route(stack.operator, here, field)["duration_s"]]],
        "source": "estimate", "sources": [["map", "estimate"]]}


@pytest.mark.parametrize("rows, columns", [(3, 11), (11, 3), (40, 40), (0, 2)])
def test_a_table_agrees_with_routes(stack, drawn, tmp_path, rows, columns):
    for (start, _), way in drawn.grid().items():
        drawn.tag(way, {"oneway": "yes"} if start[0] == start[1] != 0 else {})
    drawn.load(stack, tmp_path)
    points = [drawn.point((each * 137 % 800, each * 59 % 800)) for each in range(rows + columns)]
    asked = {"from": points[:rows], "to": points[rows:]}
    times = stack.operator.post("/v1/travel-times", asked).expect(200)["durations_s"]
    assert [len(row) for row in times] == [columns] * rows
    for row in range(rows):
        column = row * 7 % columns
        found = route(stack.operator, points[row], points[rows + column])
        assert abs(times[row][column] - found["duration_s"]) <= 1


@pytest.fixture
def nested(stack, tmp_path):
    """A district with a travel factor of 2, whose file ends 1 km along a street of 3 km that the
    city around it has whole. Cars go at 10 m/s."""
    town = stack.operator.new_town()
    whole, part = Map(town), Map(town)
    city = whole.city(stack)
    district = box(town["lat"] - 0.02, town["lon"] - 0.02, town["lat"] + 0.02, town["lon"] + 0.04)
    stack.operator.put(f"/v1/cities/{city}-b", city_body(district, travel_factor=2)).expect(201)
    for name, drawn, metres in ((city, whole, 3000), (f"{city}-b", part, 1000)):
        drawn.street((0, 0), (metres, 0), maxspeed=45, name="Long Street")
        import_map(stack, name, drawn.write(tmp_path / "map.osm"))
    return whole


@pytest.mark.parametrize("end, metres, source", [
    ((900, 0), 900, "map"), ((1400, 0), 1400, "map"), ((2500, 0), 2500, "map"),
    ((900, 300), 900, "map"), ((0, 2000), 2680, "estimate")])
def test_routes_tables_and_quotes_agree_where_maps_overlap(stack, nested, end, metres, source):
    start, end, rider = nested.point((0, 0)), nested.point(end), stack.rider()
    found = route(rider, start, end)
    assert (found["distance_m"], found["source"]) == (pytest.approx(metres, abs=9), source)
    assert source != "map" or found["duration_s"] == metres / 5
    quote = rider.post("/v1/quotes", {"pickup": start, "dropoff": end}).expect(200)
    assert (quote["distance_m"], quote["duration_s"]) == (found["distance_m"], found["duration_s"])
    table = stack.operator.post("/v1/travel-times", {"from": [start], "to": [end]}).expect(200)
    assert table["durations_s"] == [[pytest.approx(found["duration_s"], abs=1)]]


def test_a_point_past_the_end_of_one_map_is_named_by_another(stack, nested):
    found = stack.rider().get("/v1/addresses", **nested.point((2500, 10))).expect(200)
    assert [each["label"] for each in found["addresses"]] == ["Long Street"]


def test_a_plus_that_became_a_space_is_named(stack):
    reply = stack.operator.call("GET", "/v1/routes?from=1,1&to=1,2&at=2026-03-02T22:30:00+09:00")
    assert "%2B" in reply.expect(422)["errors"][0]["message"]


def test_a_map_may_cross_the_180th_meridian(stack, tmp_path):
    stack.operator.put("/v1/cities/dateline", city_body(box(70, 179.9, 70.2, -179.9))).expect(201)
    drawn = Map({"lat": 70.1, "lon": 179.995})
    drawn.grid()
    drawn.load(stack, tmp_path)
    found = route(stack.operator, drawn.point((0, 0)), drawn.point((800, 0)))
    assert (found["distance_m"], found["source"]) == (800, "map")
    assert distance_m(decode_polyline(found["polyline"])[-1], drawn.point((800, 0))) < 1
    stack.operator.delete("/v1/cities/dateline").expect(204)
    assert stack.operator.get("/v1/maps/dateline").status == 404


@pytest.mark.parametrize("point", ["", "1", "1,", ",1", "91,0", "0,181", "nan,0", "1,2,3", "a,b"])
def test_a_bad_point_is_named(stack, point):
    reply = stack.operator.get("/v1/routes", **{"from": "1,1", "to": point})
    assert reply.refusal == (422, "invalid_input")
    assert [error["field"] for error in reply.json["errors"]] == ["to"]


def test_a_table_has_a_limit_and_is_for_operators(stack, town):
    asked = {"from": [town] * 251, "to": [town]}
    assert stack.operator.post("/v1/travel-times", asked).refusal == (422, "invalid_input")
    assert stack.rider().post("/v1/travel-times", asked).status == 403
