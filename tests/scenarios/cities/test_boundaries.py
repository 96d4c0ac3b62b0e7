"""Boundaries as publishers write them, through `flagfall city import`, against Shapely."""
import json
import random

import pytest
from shapely import geometry, prepared

from harness.geo import city_at
from harness.people import box
from harness.stack import DATA
from harness.wire import Wire, request

NEW_CITY = ("--currency USD --timezone UTC --base 250 --per-km 150 --per-minute 40 --minimum 500"
            .split())
FILES = sorted(path.name for path in DATA.glob("boundaries/*.geojson"))
BORDER_DEGREES = 2e-5  # borders may move by a metre


@pytest.fixture
def stack(module_stack):
    yield module_stack
    module_stack.operator.delete("/v1/cities/tried")


def import_file(stack, path):
    return stack.flagfall("city", "import", "tried", path, *NEW_CITY)


def import_json(stack, folder, document):
    (folder / "city.geojson").write_text(json.dumps(document))
    return import_file(stack, folder / "city.geojson")


def polygons_in(node):
    if isinstance(node, list):
        return [polygon for item in node for polygon in polygons_in(item)]
    if node.get("type") == "Polygon":
        return [geometry.shape(node)]
    if node.get("type") == "MultiPolygon":
        return list(geometry.shape(node).geoms)
    return polygons_in(node.get("features") or node.get("geometry") or [])


def rings_of(polygons):
    return [ring for polygon in polygons for ring in (polygon.exterior, *polygon.interiors)]


def seeded_points(choose, polygons, count):
    """In the extent of a polygon, however small, or a few metres from a vertex of any ring."""
    rings = [(ring, ring.bounds) for ring in rings_of(polygons)]
    for _ in range(count):
        ring, (west, south, east, north) = choose.choice(rings)
        yield choose.uniform(west, east), choose.uniform(south, north)
        lon, lat = ring.coords[choose.randrange(len(ring.coords))][:2]
        yield lon + choose.uniform(-2e-4, 2e-4), lat + choose.uniform(-2e-4, 2e-4)


def clear_answers(polygons, points):
    """Whether each point is in any polygon, leaving out those on a border."""
    areas = [(polygon.bounds, prepared.prep(polygon)) for polygon in polygons]
    borders = prepared.prep(geometry.MultiLineString(rings_of(polygons)))

    def is_inside(lon, lat):
        return any(area.contains(geometry.Point(lon, lat))
                   for (west, south, east, north), area in areas
                   if west <= lon <= east and south <= lat <= north)

    return {at: is_inside(*at) for at in points if abs(at[0]) < 180
            and not borders.intersects(geometry.Point(at).buffer(BORDER_DEGREES, 2))}


def served_answers(stack, points):
    with Wire(stack.url("geo-svc")) as wire:
        for lon, lat in points:
            wire.send(request("GET", f"/v1/places?lat={lat}&lon={lon}", token=stack.operator.token))
            yield (lon, lat), wire.reply("GET", "/v1/places").expect(200)["city"] == "tried"


@pytest.mark.parametrize("name", FILES)
def test_a_published_boundary_means_what_its_author_meant(stack, data, name):
    path = data / "boundaries" / name
    result = import_file(stack, path)
    assert (result.returncode, result.stderr) == (0, "")

    polygons = polygons_in(json.loads(path.read_text("utf-8-sig")))
    expected = clear_answers(polygons, seeded_points(random.Random(name), polygons, 150))
    assert len(expected) > 200 and set(expected.values()) == {True, False}
    assert dict(served_answers(stack, expected)) == expected


def polygon(*rings, **members):
    return {"type": "Polygon", "coordinates": rings, **members}


SHELL = [[10, 50], [11, 50], [11, 51], [10, 51], [10, 50]]
HOLE = [[10.4, 50.4], [10.4, 50.6], [10.6, 50.6], [10.6, 50.4], [10.4, 50.4]]
DIRTY = {
    "clockwise": polygon(SHELL[::-1], HOLE[::-1]),
    "wound alike": polygon(SHELL, HOLE[::-1]),
    "duplicate vertices": polygon([corner for corner in SHELL for _ in range(3)], HOLE),
    "unclosed": polygon(SHELL[:-1], HOLE[:-1]),
    "a crs member": polygon(SHELL, HOLE, crs={
        "type": "name", "properties": {"name": "urn:ogc:def:crs:OGC:1.3:CRS84"}}),
    "a third coordinate": polygon([[*corner, 120.5] for corner in SHELL], HOLE),
    "a self-touching ring": polygon([*SHELL, *HOLE, SHELL[0]]),
    "overlapping parts among other things": {"type": "FeatureCollection", "features": [
        {"type": "Feature", "properties": None, "geometry": part} for part in (
            polygon(SHELL, HOLE), box(50, 10, 50.3, 10.3), None,
            {"type": "Point", "coordinates": [10.5, 50.5]})]},
}


@pytest.mark.parametrize("document", DIRTY.values(), ids=DIRTY)
def test_a_dirty_boundary_loads_and_means_what_its_author_meant(stack, tmp_path, document):
    assert import_json(stack, tmp_path, document).stdout.startswith("created tried: 7550.0 ")
    points = [(50.1, 10.2), (50.9, 10.9), (50.5, 10.5), (51.1, 10.5), (-50.5, -169.5)]
    assert [city_at(stack.operator, {"lat": lat, "lon": lon}) for lat, lon in points] == [
        "tried", "tried", None, None, None]


def second_feature(shape):
    return {"type": "FeatureCollection", "features": [
        {"type": "Feature", "geometry": each} for each in (polygon(SHELL), shape)]}


NO_AREA = {
    "swapped": (second_feature(polygon([[10, 10], [10, 106], [11, 10]])),
                "features[1].geometry.coordinates[0][1]: latitude 106"),
    "projected": (polygon([[583960, 4507523]] * 4), "coordinates[0][0]: [583960, 4507523]"),
    "text": (polygon([[0, 0], [1, 0], [1, "1"]]), "coordinates[0][2][1]: expected a number"),
    "a level short": (polygon(*SHELL), "coordinates[0][0]: expected a position"),
    "another crs": (polygon(SHELL, crs={"properties": {"name": "EPSG:2263"}}), 'crs: "EPSG:2263"'),
    "a line": ({"type": "LineString", "coordinates": SHELL}, "LineString has no inside"),
    "one point": (polygon([[1, 1]] * 4), "coordinates[0]: a ring needs three"),
    "there and back": (polygon([[1, 0], [2, 0], [3, 0], [2, 0], [1, 0]]), "area"),
    "empty": ({"type": "FeatureCollection", "features": []}, "empty"),
    "TopoJSON": ({"type": "Topology"}, 'type: expected a GeoJSON type'),
}


@pytest.mark.parametrize("document, fault", NO_AREA.values(), ids=NO_AREA)
def test_what_is_no_area_is_refused_with_the_place_of_the_fault(stack, tmp_path, document, fault):
    result = import_json(stack, tmp_path, document)
    assert (result.returncode, result.stdout) == (1, "")
    assert fault in result.stderr.replace("The boundary is not an area.", "")
    assert stack.operator.get("/v1/cities/tried").status == 404
