"""Search for addresses and the reverse, on a drawn town and on real extracts."""
import csv
import random
import re

import pytest
from harness.geo import distance_m
from harness.maps import Map, decode_polyline, import_map, route
from harness.people import box, city_body

# Each street runs east for 400 m, at this many metres north. A house is so many metres along it.
STREETS = {
    0: ("West 35th Street", {"234": 100, "236": 130, "234A": 160, "10-14": 300}),
    400: ("East 35th Street", {"234": 100}),
    800: ("West 234th Street", {"35": 100}),
    1200: ("5th Avenue", {"350": 100, "1; 3,5": 200}),
    1600: ("Greene Street", {"10": 20, "90": 380}),
    2000: ("Green Street", {"88": 100}),
    2400: ("улица Малая Лубянка", {"10": 100, "10 с3": 200}),
    2800: ("Rua de Santa Catarina", {"112": 100}),
    3200: ("Hauptstraße", {"5": 100}),
    3600: ("Berliner Straße", {"5": 100}),
    4000: ("Đường Đồng Khởi", {"15/2": 100}),
    4400: ("建国路", {"88号": 100}),
    4800: ("建国门外大街", {"88号": 100}),
    5200: ("ถนนสุขุมวิท", {"199": 100}),
    5600: ("ถนนสีลม", {"199": 100}),
    6000: ("Saint Mark's Place", {"93-14": 100}),
}


def house(drawn, place, number, street, **tags):
    return drawn.node(place, addr__housenumber=number, addr__street=street, **tags)


def outline(drawn, east, north, **tags):
    corners = [(east + across, north + up) for across, up in ((-9, -9), (9, -9), (9, 9), (-9, 9))]
    return drawn.way(*corners, corners[0], **tags)


def draw_streets(drawn):
    for north, (name, houses) in STREETS.items():
        drawn.street((0, north), (200, north), name=name)
        drawn.street((200, north), (400, north), name=name)
        for number, east in houses.items():
            house(drawn, (east, north + 15), number, name)
    house(drawn, (350, 15), "300", "W 35th St")
    drawn.street((400, -200), (400, 0), (400, 400), name="Broadway", name__ru="Бродвей")
    for east, village in ((-5000, "Weston"), (5000, "Easton")):
        drawn.street((east, 0), (east + 200, 0), name="Church Lane")
        drawn.node((east, 300), place="village", name=village)


def draw_mill_road(drawn):
    """Its houses are mapped in every way but the plainest."""
    road = drawn.street((0, -1000), (1000, -1000), name="Mill Road")
    outline(drawn, 100, -980, building="yes", addr__housenumber=1, addr__street="Mill Road")
    drawn.node((105, -980), addr__housenumber=1, addr__street="Mill Road", shop="bakery")
    drawn.relation(("outer", outline(drawn, 200, -980)), type="multipolygon", building="yes",
                   addr__housenumber=3, addr__street="Mill Road")
    drawn.relation(("street", road), ("house", drawn.node((300, -850), addr__housenumber=5)),
                   type="associatedStreet")
    drawn.node((400, -980), addr__housenumber=7)
    house(drawn, (600, -980), 21, "Mill Road")
    house(drawn, (900, -980), 27, "Mill Road")
    drawn.way((600, -980), (900, -980), addr__interpolation="odd")
    drawn.node((0, -3000), addr__housenumber=4, addr__place="Little Haven")
    drawn.node((0, -4000), addr__housenumber=6, addr__block_number=5, addr__quarter="銀座",
               addr__neighbourhood="四丁目")
    drawn.node((0, -5000), addr__housenumber=9)


def draw_places(drawn):
    house(drawn, (250, 1215), 400, "5th Avenue", amenity="cafe", name='Joe’s <b>"Café"</b>')
    drawn.node((300, 420), railway="station", name="Union Station", name__ja="ユニオン駅")
    outline(drawn, 320, 440, building="train_station", name="Union Station")
    drawn.node((-5000, 30), tourism="hotel", name="Grand Hotel")
    drawn.node((5000, 30), tourism="hotel", name="Grand Hotel")
    outline(drawn, 7000, 7000, aeroway="aerodrome", name="Earhart Field", iata="EHF")
    outline(drawn, 7000, 6000, aeroway="terminal", name="Terminal 1")


def draw_corner(drawn):
    """What is numbered on the avenue lies nearer to the side street, or on the very corner."""
    drawn.street((2000, -200), (2000, 0), (2000, 200), name="Park Avenue", alt_name="Fourth Avenue")
    drawn.street((1800, 0), (2000, 0), (2200, 0), name="West 9th Street")
    outline(drawn, 2070, 30, building="yes", addr__housenumber=50, addr__street="Park Avenue")
    house(drawn, (1980, 2), 51, "Park Avenue", addr__postcode="4000-112")
    house(drawn, (1980, 150), 110, "Park Avenue")
    house(drawn, (2050, -20), 48, "FOURTH AVENUE")
    drawn.node((1940, -40), tourism="hotel", name="Ritz", addr__street="Park Avenue")
    drawn.node((2020, 60), railway="station", name="Park Avenue", wikidata="Q1",
               addr__street="West 9th Street")


def draw_borrowed_names(drawn):
    """Each lies nearer to the city's middle than the thing that it could be taken for."""
    drawn.node((3000, 3000), aeroway="aerodrome", name="Pier Heliport", wikidata="Q2",
               alt_name="Harbour Board Heliport")
    drawn.node((3000, 4000), amenity="bus_station", name="Harbour Board Bus Terminal")
    drawn.node((3000, 2000), tourism="hostel", name="Bunks", addr__housename="Corn Exchange")
    drawn.node((3000, 2400), highway="bus_stop", name="Corn Exchange")
    drawn.street((-2500, 0), (-2400, 0), name="Weston")
    drawn.node((-3000, 500), amenity="bus_station", name="Weston")
    drawn.node((3000, 1000), addr__housenumber=45, addr__place="Central Hall")
    drawn.node((3030, 1000), amenity="theatre", name="Central Hall")


@pytest.fixture(scope="module")
def stack(module_stack):
    """The real cities would be in the way of other files' tests."""
    return module_stack


@pytest.fixture(scope="module")
def drawn(stack, tmp_path_factory):
    drawn = Map(stack.operator.new_town(name="drawn"))
    for draw in (draw_streets, draw_mill_road, draw_places, draw_corner, draw_borrowed_names):
        draw(drawn)
    drawn.summary = drawn.load(stack, tmp_path_factory.mktemp("map"))
    return drawn


@pytest.fixture
def find(stack):
    return lambda **query: stack.operator.get("/v1/addresses", **query).expect(200)["addresses"]


def labels(found):
    return [address["label"] for address in found]


@pytest.mark.parametrize("label, place, queries", [
    ("234 West 35th Street", (100, 15), [
        "234 West 35th Street", "W 35th St 234", "234 w 35 st", "234 west thirty-fifth street",
        "234 Wset 35th Street", "234 W 35th Str", "234 W 35th St, Apt 35, Gotham, NY 10001"]),
    ("35 West 234th Street", (100, 815), ["35 w 234 st"]),
    ("234A West 35th Street", (160, 15), ["234a w 35th", "W 35th St 234 A"]),
    ("10-14 West 35th Street", (300, 15), ["10-14 W 35th St", "12 W 35th St"]),
    ("350 5th Avenue", (100, 1215), ["350 fifth ave", "350 fif", "350 Fitfh Avenue"]),
    ("3 5th Avenue", (200, 1215), ["3 5th ave"]),
    ("улица Малая Лубянка, 10 с3", (200, 2415), [
        "ул. Малая Лубянка 10с3", "Москва, М. Лубянка, д. 10, стр. 3", "малая лубнка 10 c3"]),
    ("112 Rua de Santa Catarina", (100, 2815), ["R. de Santa Catarina, nº 112", "112 sta catar"]),
    ("5 Hauptstraße", (100, 3215), ["Hauptstr. 5", "HAUPTSTRASSE 5", "Haupt Str 5"]),
    ("5 Berliner Straße", (100, 3615), ["Berlinerstr. 5"]),
    ("15/2 Đường Đồng Khởi", (100, 4015), ["15/2 Đồng Khởi", "so 15/2 duong dong khoi"]),
    ("建国路88号", (100, 4415), ["建国路88号", "北京市朝阳区建国路88"]),
    ("建国门外大街88号", (100, 4815), ["建国门外大衔88号"]),
    ("199 ถนนสุขุมวิท", (100, 5215), ["199ถนนสุขุมวิทกรุงเทพ", "199 ถ.สุขุมวิท", "199 สุขุม"]),
    ("93-14 Saint Mark's Place", (100, 6015), ["93-14 St Marks Pl", "9314 st. mark’s place"]),
    ("1 Mill Road", (100, -980), ["1 mill rd"]),
    ("3 Mill Road", (200, -980), ["3 mill rd"]),
    ("5 Mill Road", (300, -850), ["5 mill rd"]),
    ("7 Mill Road", (400, -980), ["7 mill rd"]),
    ("25 Mill Road", (800, -980), ["25 mill rd"]),
    ("4 Little Haven", (0, -3000), ["little haven 4"]),
    ("銀座四丁目5-6", (0, -4000), ["銀座4丁目5番6号", "東京都中央区銀座4-5-6"]),
    ("Broadway", (400, 100), ["broad", "broad way", "Бродвей"]),
    ("Broadway & East 35th Street", (400, 400), ["broadway and e 35th st"]),
    ('Joe’s <b>"Café"</b>, 400 5th Avenue', (250, 1215), ["joes cafe", "joe's 5th ave"]),
    ("Union Station, East 35th Street", (300, 420), ["union sta", "ユニオン"]),
    ("Earhart Field", (7000, 6000), ["EHF", "airport", "earhart"]),
    ("Harbour Board Bus Terminal", (3000, 4000), ["harbour board"]),
    ("Corn Exchange", (3000, 2400), ["corn exchange"]),
    ("Park Avenue & West 9th Street", (2000, 0), ["park ave & 9th st"]),
])
def test_what_was_meant_comes_first(drawn, find, label, place, queries):
    for query in queries:
        found = find(city="drawn", q=query)
        assert labels(found)[:1] == [label], query
        assert distance_m(found[0], drawn.point(place)) < 30, query


def test_a_number_that_the_map_lacks_gives_its_street_by_the_closest_number(drawn, find):
    found = find(city="drawn", q="88 Greene Street")
    assert labels(found)[:2] == ["Greene Street", "88 Green Street"]
    assert distance_m(found[0], drawn.point((380, 1615))) < 1
    assert found[0]["number_missing"] and "number_missing" not in found[1]


@pytest.mark.parametrize("query", ["2 2nd Ave", "2 Second Avenue", "42 2nd Avenue"])
def test_a_house_number_is_not_taken_for_a_streets(stack, find, tmp_path, query):
    town = Map(stack.operator.new_town())
    for north, name in ((0, "2nd Avenue"), (300, "Park Avenue"), (600, "East 42nd Street")):
        town.street((0, north), (400, north), name=name)
    house(town, (100, 15), 900, "2nd Avenue")
    house(town, (100, 315), 2, "Park Avenue")
    town.node((200, 610), railway="station", name="2nd Avenue", wikidata="Q3",
              addr__street="East 42nd Street")
    town.load(stack, tmp_path)
    first = find(city=town.city(stack), q=query)[0]
    assert (first["label"], first.get("number_missing")) == ("2nd Avenue", True)


def test_the_end_of_a_postcode_is_a_house_number_when_it_stands_alone(drawn, find):
    for query in "Park Avenue 112", "Park Avenue 112, 4000-112":
        found = find(city="drawn", q=query)[0]
        assert found["number_missing"] and distance_m(found, drawn.point((1980, 150))) < 1
    assert "number_missing" not in find(city="drawn", q="Park Avenue, 4000-112")[0]


@pytest.mark.parametrize("query, north", [
    ("50 park ave", 30), ("51 park ave", 11), ("52 park ave", 11), ("48 fourth ave", -20),
    ("ritz", -40),
])
def test_a_drive_begins_and_ends_on_the_street_of_its_address(stack, drawn, find, query, north):
    door, far = find(city="drawn", q=query)[0], drawn.point((2000, 200))
    for ends, end in (((door, far), 0), ((far, door), -1)):
        line = decode_polyline(route(stack.operator, *ends)["polyline"])
        assert distance_m(line[end], drawn.point((2000, north))) < 3


def test_the_reverse_names_a_point_as_the_search_did(drawn, find):
    for query in "50 park ave", "ritz", "central hall", "400 5th ave":
        found = find(city="drawn", q=query)[0]
        near = find(lat=found["lat"], lon=found["lon"])
        assert near[0] == found and labels(near).count(found["label"]) == 1
    assert labels(find(limit=1, **drawn.point((2075, 35)))) == ["50 Park Avenue"]


def test_a_village_comes_before_what_is_named_after_it(drawn, find):
    assert labels(find(city="drawn", q="weston"))[:3] == [
        "Weston", "Weston (street)", "Weston (bus station), Weston"]


def test_one_thing_is_one_result(drawn, find):
    assert labels(find(city="drawn", q="1 Mill Road")).count("1 Mill Road") == 1
    assert "Mill Road" not in labels(find(city="drawn", q="1 Mill Road"))
    assert labels(find(city="drawn", q="Mill Road")) == ["Mill Road"]
    assert len(find(city="drawn", q="Union Station")) == 1
    assert "W 35th St" not in labels(find(city="drawn", q="W 35th St"))


def test_namesakes_stay_apart_and_the_nearer_comes_first(drawn, find):
    lanes = ["Church Lane, Weston", "Church Lane, Easton"]
    for east, step in ((-3000, 1), (3000, -1)):
        here = drawn.point((east, 0))
        assert labels(find(city="drawn", q="church lane", **here))[:2] == lanes[::step]
        assert distance_m(find(q="grand hotel", **here)[0], here) < 2100
    assert labels(find(q="church lane easton", limit=1, **drawn.point((-3000, 0)))) == lanes[1:]


@pytest.mark.parametrize("query", ["", " ,.", "qqqqzz", "12 Nowhere Street",
                                   pytest.param("a " * 128, id="long")])
def test_nonsense_finds_nothing(drawn, find, query):
    assert find(city="drawn", q=query) == []


def test_a_position_gives_the_nearest_houses_or_else_its_street(drawn, find):
    found = find(limit=3, **drawn.point((110, 0)))
    assert labels(found) == [f"{number} West 35th Street" for number in ("234", "236", "234A")]
    assert labels(find(city="drawn", **drawn.point((5100, -20)))) == ["Church Lane, Easton"]
    assert labels(find(**drawn.point((200, 1600))))[0] == "Greene Street"
    assert find(**drawn.point((5100, -260))) == []


def test_the_import_counts_what_it_kept_and_skipped(drawn):
    assert ("Addresses     41 house numbers; 28 streets; 17 named places\n"
            "    skipped     1 with no street near\n") in drawn.summary


def test_without_a_map_there_are_no_addresses(stack, drawn, find):
    centre = stack.operator.new_town(name="bare")
    assert find(**centre) == find(q="broadway", **centre) == []
    for city in "bare", "nowhere":
        reply = stack.rider().get("/v1/addresses", city=city, q="broadway")
        assert reply.refusal == (422, "invalid_input")
        assert "city is unknown, or has no map" in reply.json["detail"]


@pytest.mark.parametrize("query", [
    {}, {"q": "broadway"}, {"city": "drawn"}, {"lat": 1}, {"city": "drawn", "q": "b", "lon": 1},
    {"lat": 91, "lon": 0}, {"lat": "nan", "lon": 0}, {"city": "drawn", "q": "b" * 257},
    {"city": "drawn", "q": "b", "limit": 21}, {"city": "drawn", "q": "b", "limit": 0},
], ids=lambda query: str(query)[:40])
def test_a_bad_query_is_refused(stack, query):
    assert stack.rider().get("/v1/addresses", **query).refusal == (422, "invalid_input")


def mangled(query, chance):
    """In lower case, with the usual abbreviations, and two letters swapped in the longest word."""
    for word, short in (("Street", "St"), ("Avenue", "Av"), ("улица", "ул"), ("переулок", "пер")):
        query = query.replace(word, short)
    word = max(re.findall(r"[^\W\d]+", query), key=len)
    at = chance.randrange(len(word) - 1)
    return query.replace(word, word[:at] + word[at + 1] + word[at] + word[at + 2:]).lower()


@pytest.mark.parametrize("name, bounds", [
    ("nyc-midtown", (40.735, -74.01, 40.77, -73.96)),
    ("nyc-downtown", (40.69, -74.02, 40.73, -73.97)),
    ("moscow", (55.75, 37.62, 55.77, 37.66)),
])
def test_real_addresses_come_first(stack, find, data, name, bounds):
    stack.operator.put(f"/v1/cities/{name}", city_body(box(*bounds))).expect(201)
    import_map(stack, name, data / f"osm/{name}.osm.pbf")
    with open(data / f"osm/{name}.addresses.csv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    chance = random.Random(1)
    for spell in (str, lambda query: mangled(query, chance)):
        missed = [row["query"] for row in rows if not any(
            distance_m(found, {"lat": float(row["lat"]), "lon": float(row["lon"])}) <= 100
            for found in find(city=name, q=spell(row["query"]), limit=1))]
        assert len(missed) <= 0.05 * len(rows), missed
