"""Tiles of small maps, judged by the colours of their pixels."""
import collections
import io
import math
import re

import pytest
from harness.client import Client
from harness.maps import Map, import_map, route
from harness.people import box, city_body
from PIL import Image

LAND, WATER, PARK = (245, 242, 235, 255), (198, 223, 233, 255), (216, 233, 203, 255)
STREET, MOTORWAY, BUILDING = (255, 255, 255, 255), (254, 233, 184, 255), (237, 232, 222, 255)
NOTHING = (0, 0, 0, 0)

Answer = collections.namedtuple("Answer", "status headers body")


def answer_of(connection):
    response = connection.getresponse()
    answer = Answer(response.status, response.headers, response.read())
    connection.close()
    return answer


class View:
    """Looks at a drawn map as a browser does: through nginx, and without a token."""

    def __init__(self, stack, drawn):
        self.client, self.drawn = Client(stack.url()), drawn

    def pixel(self, place, zoom):
        point, world = self.drawn.point(place), 256 << zoom
        north = math.asinh(math.tan(math.radians(point["lat"]))) / math.tau
        return int((point["lon"] / 360 + 0.5) * world), int((0.5 - north) * world)

    def path(self, place, zoom):
        x, y = self.pixel(place, zoom)
        return f"/v1/tiles/{zoom}/{x // 256}/{y // 256}.png"

    def get(self, path, **headers):
        return answer_of(self.client.send("GET", path, headers=headers))

    def tile(self, path):
        answer = self.get(path)
        assert (answer.status, answer.headers["Content-Type"]) == (200, "image/png")
        return Image.open(io.BytesIO(answer.body)).convert("RGBA")

    def picture(self, place, zoom, width, height):
        """The tiles around the place, put together."""
        x, y = self.pixel(place, zoom)
        left, top = x - width // 2, y - height // 2
        picture = Image.new("RGBA", (width, height))
        for column in range(left // 256, (left + width - 1) // 256 + 1):
            for row in range(top // 256, (top + height - 1) // 256 + 1):
                tile = self.tile(f"/v1/tiles/{zoom}/{column % (1 << zoom)}/{row}.png")
                picture.paste(tile.resize((256, 256)), (column * 256 - left, row * 256 - top))
        return picture

    def colours(self, *places, zoom=17):
        return [self.picture(place, zoom, 1, 1).getpixel((0, 0)) for place in places]


def square(west, south, side):
    corners = [(west, south), (west + side, south), (west + side, south + side),
               (west, south + side)]
    return corners + corners[:1]


def ink_widths(picture):
    """The widths of the separate stretches of dark text, from left to right."""
    ink = picture.convert("L").point(lambda grey: grey < 180)
    columns = "".join(map(str, ink.getprojection()[0]))
    return [len(word[0]) for word in re.finditer("1(0{0,12}1)*", columns)]


@pytest.fixture
def drawn(town):
    return Map(town)


@pytest.fixture
def view(stack, drawn):
    return View(stack, drawn)


def test_streets_parks_lakes_and_buildings_have_their_colours(stack, drawn, view, tmp_path):
    drawn.street((0, 0), (1000, 0))
    drawn.street((100, -200), (100, 200), highway="motorway")
    drawn.street((0, 100), (200, 100), bridge="yes")
    drawn.street((0, -100), (200, -100))
    drawn.way(*square(300, 100, 100), leisure="park")
    drawn.way(*square(300, -100, 40), building="yes")
    shore = square(500, 100, 300)
    drawn.relation(("outer", drawn.way(*shore[:3])), ("outer", drawn.way(*shore[:1:-1])),
                   ("inner", drawn.way(*square(600, 200, 100))),
                   type="multipolygon", natural="water")
    assert "1 park; 1 inland water; 1 building" in drawn.load(stack, tmp_path)

    assert view.colours((500, 0), (500, -50), (350, 150), (320, -80)) == [
        STREET, LAND, PARK, BUILDING]
    assert view.colours((550, 150), (650, 250)) == [WATER, LAND]
    # A motorway is drawn over a street that it meets, but under a bridge.
    assert view.colours((100, -100), (100, 100), zoom=16) == [MOTORWAY, STREET]
    assert view.colours((320, -80), zoom=14) == [LAND]
    for zoom in range(21):
        path = view.path((550, 150), zoom)
        assert view.tile(path).size == (256, 256)
        assert view.tile(path.replace(".png", "@2x.png")).size == (512, 512)
    assert view.colours((550, 150), (500, 0), zoom=20) == [WATER, STREET]


def test_the_sea_is_on_the_right_of_a_coast_that_is_cut_and_has_a_gap(stack, drawn, view, tmp_path):
    drawn.grid()
    drawn.way((-90000, -100), (-2000, -100), (300, -100), natural="coastline")
    drawn.way((400, -100), (2000, -100), (90000, -100), natural="coastline")
    drawn.way(*square(0, -1000, 300), natural="coastline")
    drawn.load(stack, tmp_path)
    assert view.colours((100, 100), (350, -50), (150, -850), (-1500, 500)) == [LAND] * 4
    assert view.colours((350, -150), (-1500, -500), (1500, -900)) == [WATER] * 3


def test_a_coast_that_runs_the_wrong_way_floods_no_street(stack, drawn, view, tmp_path):
    drawn.grid()
    drawn.way((2000, -100), (-2000, -100), natural="coastline")
    assert "1 area that the file has too little of" in drawn.load(stack, tmp_path)
    assert view.colours((100, 100)) == [LAND]


@pytest.mark.parametrize("name", ["Avenida Dom Afonso Henriques", "Архангельский переулок",
                                  "شارع الملك فيصل", "<b>Marks & Sparks</b>"])
def test_a_name_is_repeated_whole_along_its_street(stack, drawn, view, tmp_path, name):
    for west in range(-900, 900, 30):
        drawn.street((west, 0), (west + 30, 0), name=name)
    drawn.way(*square(-1000, -1000, 2000), leisure="park")
    drawn.load(stack, tmp_path)
    length = view.pixel((1000, 0), 17)[0] - view.pixel((-1000, 0), 17)[0]
    widths = ink_widths(view.picture((0, 0), 17, length - 10, 20))
    assert len(widths) >= 4
    assert 3 * len(name) < min(widths) and max(widths) <= min(widths) + 2


def test_house_numbers_and_arrows_show_only_close_up(stack, drawn, view, tmp_path):
    drawn.street((0, 0), (400, 0), oneway="yes")
    drawn.street((0, 100), (400, 100))
    drawn.node((200, 50), addr__housenumber="221")
    drawn.load(stack, tmp_path)

    def is_plain(place, zoom):
        return len(set(view.picture(place, zoom, 16, 2).getdata())) == 1
    assert [is_plain((200, north), 16) for north in (0, 50, 100)] == [True, True, True]
    assert [is_plain((200, north), 19) for north in (0, 50, 100)] == [False, False, True]


def test_a_browser_keeps_a_tile_until_the_next_import(stack, drawn, view, tmp_path):
    drawn.grid()
    drawn.load(stack, tmp_path)
    path = view.path((100, 100), 17)
    first = view.get(path)
    assert first.headers["Cache-Control"] == "public, max-age=60"
    again = view.get(path, **{"If-None-Match": first.headers["ETag"]})
    assert (again.status, again.body) == (304, b"")

    drawn.way(*square(50, 50, 100), natural="water")
    drawn.load(stack, tmp_path)
    assert view.get(path, **{"If-None-Match": first.headers["ETag"]}).status == 200
    assert view.colours((100, 100)) == [WATER]
    assert view.colours((100, 1000), (100, 3000)) == [NOTHING, NOTHING]


def test_a_map_crosses_the_180th_meridian_and_a_smaller_city_shows_its_own(stack, tmp_path):
    centre = {"lat": -60.1, "lon": 179.995}
    for city, reach, cover in (("tiles-wide", 0.1, {"leisure": "park"}),
                               ("tiles-small", 0.01, {"landuse": "reservoir"})):
        border = box(-60.1 - reach, 180 - reach, -60.1 + reach, reach - 180)
        stack.operator.put(f"/v1/cities/{city}", city_body(border)).expect(201)
        drawn = Map(centre)
        drawn.street((0, 0), (600, 0))
        drawn.way(*square(-3000, -3000, 6000), **cover)
        import_map(stack, city, drawn.write(tmp_path / "map.osm"))
    view = View(stack, drawn)
    assert view.colours((100, 0), (500, 0), (100, 100), (500, 100)) == [STREET] * 2 + [WATER] * 2
    assert view.colours((-2000, 0), (2000, 0)) == [PARK, PARK]
    for city in ("tiles-wide", "tiles-small"):
        stack.operator.delete(f"/v1/cities/{city}").expect(204)


def test_a_flood_is_refused_in_part_while_others_get_tiles_and_routes(stack, drawn, view, tmp_path):
    drawn.grid(blocks=20, block_m=40, name="Long Lane")
    drawn.load(stack, tmp_path)
    x, y = (each // 256 for each in view.pixel((0, 0), 20))
    daemon = Client(stack.url("map-svc"))
    # The daemon is held still, so that the flood reaches it all at once.
    with stack.frozen("map-svc"):
        flood = [daemon.send("GET", f"/v1/tiles/20/{x + each % 28}/{y - each // 28}@2x.png")
                 for each in range(28 * 28)]
    screen = [view.client.send("GET", f"/v1/tiles/19/{x // 2 + each % 8}/{y // 2 - each // 8}.png")
              for each in range(40)]
    assert route(stack.operator, drawn.point((0, 0)), drawn.point((800, 0)))["source"] == "map"
    assert [answer_of(each).status for each in screen] == [200] * 40
    assert {answer_of(each).status for each in flood} == {200, 503}
    assert "/v1/tiles/20" not in stack.log("map-svc")


@pytest.mark.parametrize("tile, status", [
    ("21/0/0.png", 422), ("-1/0/0.png", 422), ("a/0/0.png", 422), ("1/2/0.png", 404),
    ("1/0/2.png", 404), ("1/0/0", 404), ("1/0/.png", 404), ("1/0/-1.png", 404),
    ("1/0/0@3x.png", 404), ("1/0/4294967296.png", 404)])
def test_a_tile_that_cannot_exist_is_refused(stack, tile, status):
    assert Client(stack.url()).get(f"/v1/tiles/{tile}").status == status
