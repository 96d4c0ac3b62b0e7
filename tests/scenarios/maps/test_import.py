"""flagfall map import: what it says, the files that it takes and refuses, and real extracts."""
import bz2
import concurrent.futures
import csv
import gzip
import re
import statistics

import pytest
from harness.database import restore
from harness.maps import Map, field, import_map, pbf_block, route
from harness.people import box, city_body, shifted

OLD_M, NEW_M = 2400, 1000


def street_map(town, length_m):
    """One street between (0, 0) and (400, 0), whose length tells which map is being served."""
    drawn, north = Map(town), (length_m - 400) // 2
    drawn.street((0, 0), (0, north), (400, north), (400, 0))
    return drawn


def served_m(stack, town):
    found = route(stack.operator, town, shifted(town, east_m=400))
    assert found["source"] == "map"
    return round(found["distance_m"], -1)


def summary_lines(printed):
    return [" ".join(line.split()) for line in printed.splitlines()]


def test_the_summary_counts_what_was_kept_and_skipped(stack, town, tmp_path):
    drawn = Map(town)
    ways = drawn.grid(2, 1000)
    first, second, third = (ways[ends] for ends in (
        ((0, 0), (1000, 0)), ((1000, 0), (1000, 1000)), ((1000, 1000), (2000, 1000))))
    drawn.tag(third, {"oneway": "yes"})
    drawn.node((2000, 2000), barrier="bollard")
    drawn.street((0, 0), (-500, 0), highway="footway")
    drawn.street((0, 0), (0, -500), access="no")
    drawn.street((0, 3000), (2000, 3000))
    turn = ("from", first), ("via", drawn.node((1000, 0))), ("to", second)
    for members, key in ((turn, "restriction"), (turn[:2], "restriction"),
                         ((("from", first), ("via", second), ("to", third)), "restriction"),
                         (turn, "restriction__conditional"), (turn, "restriction__hgv")):
        drawn.relation(*members, type="restriction", **{key: "no_left_turn"})
    done = stack.flagfall("map", "import", drawn.city(stack), drawn.write(tmp_path / "map.osm"))
    assert summary_lines(done.stdout)[:5] == [
        f"The map of {drawn.city(stack)} is being served.",
        "Streets 12 km; 13 ways; 1 of them one-way; 1 barrier",
        "skipped 1 path or track; 1 way closed to cars; 2 km that no car can reach",
        "Turn rules 2 restrictions; 1 of them through a way",
        "skipped 1 that fits no drivable streets; 1 that holds only at times; 1 not for cars"]
    assert "© OpenStreetMap contributors" in done.stdout
    percents = [int(each) for each in re.findall(r"(?m)^\[[#-]+\] +(\d+)%", done.stderr)]
    assert len(percents) > 3 and percents == sorted(percents)
    assert stack.operator.get(f"/v1/maps/{drawn.city(stack)}").expect(200)["street_km"] == 12


@pytest.fixture(scope="module")
def refused(stack, tmp_path_factory):
    """Imports a file over a map, which must go on being served. Gives the command's last line."""
    town = stack.operator.new_town()
    drawn = street_map(town, OLD_M)
    drawn.load(stack, tmp_path_factory.mktemp("old"))
    old = stack.operator.get(f"/v1/maps/{drawn.city(stack)}").expect(200)

    def attempt(path, city=old["city"]):
        done = stack.flagfall("map", "import", city, path)
        assert (done.returncode, done.stdout) == (1, ""), done.stderr
        assert stack.operator.get(f"/v1/maps/{old['city']}").expect(200) == old
        assert served_m(stack, town) == OLD_M
        return done.stderr.splitlines()[-1]
    attempt.new_map = street_map(town, NEW_M)
    return attempt


BAD_FILES = {
    "cut.osm": (lambda drawn: drawn.xml()[:-30], "is cut off"),
    "unclosed.osm": (lambda drawn: drawn.xml().removesuffix(b"</osm>"), "is cut off"),
    "cut.osm.gz": (lambda drawn: gzip.compress(drawn.xml())[:-30], "is cut off"),
    "cut.osm.bz2": (lambda drawn: bz2.compress(drawn.xml())[:-30], "is cut off"),
    "cut.osm.pbf": (lambda drawn: drawn.pbf()[:-10], "is cut off"),
    "cut-in-header.osm.pbf": (lambda drawn: drawn.pbf_blocks()[0][:-5], "is cut off"),
    "cut-after-nodes.osm.pbf": (lambda drawn: b"".join(drawn.pbf_blocks()[:2]), "may be cut off"),
    "cut-in-a-length.osm.pbf": (lambda drawn: drawn.pbf() + bytes(2), "is cut off"),
    "unfilled.osm.pbf": (lambda drawn: drawn.pbf() + bytes(1000), "is cut off"),
    "no-header-and-damaged.pbf": (lambda drawn: drawn.pbf_blocks()[1] + b"?" * 10**6, "damaged"),
    "changes.osc": (lambda drawn: re.sub(rb"(</?osm)", rb"\1Change", drawn.xml()), "holds changes"),
    "future.osm.pbf": (lambda drawn: pbf_block(b"OSMHeader", field(4, b"Magic")), "rare form"),
    "timed-out.osm": (lambda drawn: drawn.xml().replace(
        b"</osm>", b"<remark> runtime error: Query timed out </remark></osm>"), "runtime error"),
    "located.osm.pbf": (lambda drawn: b"".join([
        pbf_block(b"OSMHeader", field(5, b"LocationsOnWays")), *drawn.pbf_blocks()[1:]]),
        "positions in its ways"),
    "empty.osm.pbf": (lambda drawn: b"", "is empty"),
    "blank.osm": (lambda drawn: b'<osm version="0.6"/>', "has no nodes"),
    "page.osm.pbf": (lambda drawn: b"<html>Not Found</html>", "not an OpenStreetMap file"),
    "city.geojson": (lambda drawn: b'{"type": "Polygon"}', "not an OpenStreetMap file"),
    "shapes.zip": (lambda drawn: b"PK\3\4" + bytes(range(256)), "not an OpenStreetMap file"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_refused_with_its_cause(refused, tmp_path, name):
    content, cause = BAD_FILES[name]
    (tmp_path / name).write_bytes(content(refused.new_map))
    assert re.search(f"{name} .*{cause}.*Nothing was changed", refused(tmp_path / name))


def test_a_missing_file_or_city_is_named(refused, tmp_path):
    assert "absent.osm cannot be read: No such file" in refused(tmp_path / "absent.osm")
    assert "is not an ordinary file" in refused(tmp_path)
    sound = refused.new_map.write(tmp_path / "map.osm")
    assert '"atlantis" is not a city' in refused(sound, "atlantis")


@pytest.mark.parametrize("north_m", [12_000, 500_000], ids=["in the margin", "far off"])
def test_a_file_that_misses_the_city_is_told_where_each_lies(refused, tmp_path, north_m):
    town = refused.new_map.centre
    elsewhere = shifted(town, north_m=north_m)
    said = refused(street_map(elsewhere, NEW_M).write(tmp_path / "map.osm"))
    assert "has no street for cars inside" in said
    assert f"file covers latitudes {elsewhere['lat']:.3f}" in said
    assert f"city latitudes {town['lat'] - 0.1:.3f}" in said


def backwards(drawn):
    drawn.root[:] = drawn.root[::-1]
    return drawn.xml()


def twice_over(drawn):
    drawn.root.extend(list(drawn.root))
    return drawn.xml()


GOOD_FILES = {
    "map.osm.pbf": Map.pbf,
    "map.osm.gz": lambda drawn: gzip.compress(drawn.xml()),
    "map.osm.bz2": lambda drawn: bz2.compress(drawn.xml()),
    "MAP.OSM.PBF": Map.pbf,
    "download": Map.pbf,
    "xml-named.pbf": Map.xml,
    "unsorted.osm": backwards,
    "unsorted.osm.pbf": lambda drawn: b"".join(drawn.pbf_blocks()[i] for i in (0, 2, 1)),
    "joined.osm": twice_over,
    "no-declaration.osm": lambda drawn: drawn.xml().partition(b"?>")[2],
    "no-version.osm": lambda drawn: drawn.xml().replace(b' version="0.6"', b""),
    "no-header.osm.pbf": lambda drawn: b"".join(drawn.pbf_blocks()[1:]),
}


@pytest.mark.parametrize("name", GOOD_FILES)
def test_a_file_loads_whatever_its_name_form_or_order(stack, town, tmp_path, name):
    drawn = street_map(town, NEW_M)
    (tmp_path / name).write_bytes(GOOD_FILES[name](drawn))
    assert "1 km; 1 way" in import_map(stack, drawn.city(stack), tmp_path / name)
    assert served_m(stack, town) == NEW_M


def test_a_way_is_cut_where_the_file_lacks_its_nodes(stack, town, tmp_path):
    drawn = street_map(town, OLD_M)
    drawn.street((0, 0), (100, 0), (200, 0), (300, 0), (400, 0))
    drawn.street((-100, 0), (-200, 0))
    for place in ((200, 0), (-100, 0), (-200, 0)):
        drawn.root.remove(drawn.node(place))
    assert "1 cut short" in drawn.load(stack, tmp_path)
    assert served_m(stack, town) == OLD_M
    assert route(stack.operator, town, drawn.point((100, 0)))["distance_m"] == 100


def test_streets_are_kept_as_far_as_the_margin(stack, town, tmp_path):
    """The city ends 11.1 km north of its centre."""
    drawn = Map(town)
    drawn.street(*((0, north) for north in range(0, 40_001, 1000)))
    city, path = drawn.city(stack), drawn.write(tmp_path / "map.osm")
    for options, kept_km in (((), 26), (("--margin-km", "0"), 11), (("--margin-km", "2.5"), 13)):
        import_map(stack, city, path, *options)
        assert [route(stack.operator, town, drawn.point((0, 1000 * km)))["source"]
                for km in (kept_km, kept_km + 1)] == ["map", "estimate"]
    for margin in ("-1", "201", "wide"):
        done = stack.flagfall("map", "import", "--margin-km", margin, city, path)
        assert done.returncode == 2 and "--margin-km" in done.stderr


def test_a_new_map_takes_over_while_routes_are_being_asked(stack, town, tmp_path):
    street_map(town, OLD_M).load(stack, tmp_path)
    lengths_m = [served_m(stack, town)]
    with concurrent.futures.ThreadPoolExecutor() as pool:
        loading = pool.submit(street_map(town, NEW_M).load, stack, tmp_path)
        while not loading.done():
            lengths_m.append(served_m(stack, town))
        loading.result()
    assert set(lengths_m) <= {OLD_M, NEW_M} and lengths_m == sorted(lengths_m, reverse=True)
    assert served_m(stack, town) == quoted_m(stack, town) == NEW_M


def quoted_m(stack, town):
    rider = stack.rider()
    ride = rider.ride(town, dropoff=shifted(town, east_m=400))
    return round(rider.post("/v1/quotes", ride).expect(200)["distance_m"], -1)


def test_a_map_outlives_a_restart_and_is_in_a_backup(own_stack, tmp_path):
    stack, town, dump = own_stack, own_stack.operator.new_town(), tmp_path / "flagfall.dump"
    street_map(town, OLD_M).load(stack, tmp_path)
    stack.flagfall("backup", dump).check_returncode()
    street_map(town, NEW_M).load(stack, tmp_path)
    for daemon in ("map-svc", "dispatch-svc"):
        stack.kill(daemon)
    stack.up()
    assert served_m(stack, town) == quoted_m(stack, town) == NEW_M

    restore(stack, dump)
    assert served_m(stack, town) == quoted_m(stack, town) == OLD_M


# South, west, north and east of each, and how many of its reference routes to ask.
# bench/roads asks them all, of every extract.
EXTRACTS = {
    "malta": ((35.8, 14.1, 36.1, 14.6), 100),
    "moscow": ((55.75, 37.62, 55.77, 37.65), 0),
    "nyc-midtown": ((40.73, -74.02, 40.76, -73.96), 100),
    "porto-centre": ((41.12, -8.63, 41.16, -8.59), 100),
    "queens-village": ((40.69, -73.77, 40.74, -73.71), 0),
}


def difference_from(stack, row):
    """Of the route's length from the reference's, as a share of that."""
    found = route(stack.operator, *({"lat": row[f"{end}_lat"], "lon": row[f"{end}_lon"]}
                                    for end in ("from", "to")))
    assert found["source"] == "map", row
    return abs(found["distance_m"] / float(row["distance_m"]) - 1)


@pytest.mark.parametrize("name", EXTRACTS)
def test_a_real_extract_loads_and_agrees_with_another_router(own_stack, data, name):
    stack, (edges, sample) = own_stack, EXTRACTS[name]
    stack.operator.put(f"/v1/cities/{name}", city_body(box(*edges))).expect(201)
    try:
        import_map(stack, name, data / f"osm/{name}.osm.pbf")
        assert stack.operator.get(f"/v1/maps/{name}").expect(200)["street_km"] > 10
        if sample:
            with open(data / f"osm/{name}.routes.csv") as file:
                rows = list(csv.DictReader(file))[:sample]
            differences = [difference_from(stack, row) for row in rows]
            assert statistics.median(differences) <= 0.03
            assert sum(each <= 0.1 for each in differences) >= 0.8 * sample
    finally:
        stack.operator.delete(f"/v1/cities/{name}").expect(204)
