"""Small street maps that a test draws, writes as OpenStreetMap XML, and imports."""
import itertools
import math
import xml.etree.ElementTree as xml

from .people import METRES_PER_DEGREE


class Map:
    """Places are (metres east, metres north) of the centre. Ways that share a place are joined."""

    def __init__(self, centre):
        self.centre, self.nodes, self.ids = centre, {}, itertools.count(1)
        self.root = xml.Element("osm", version="0.6")

    def point(self, place):
        east, north = place
        shrink = math.cos(math.radians(self.centre["lat"]))
        lon = self.centre["lon"] + east / METRES_PER_DEGREE / shrink
        return {"lat": round(self.centre["lat"] + north / METRES_PER_DEGREE, 7),
                "lon": round((lon + 180) % 360 - 180, 7)}

    def add(self, kind, **attributes):
        return xml.SubElement(self.root, kind, id=str(next(self.ids)), **attributes)

    @staticmethod
    def tag(element, tags):
        """A keyword's double underscore stands for a colon."""
        for key, value in tags.items():
            xml.SubElement(element, "tag", k=key.replace("__", ":"), v=str(value))
        return element

    def node(self, place, /, **tags):
        if place not in self.nodes:
            position = {name: f"{degrees:.7f}" for name, degrees in self.point(place).items()}
            self.nodes[place] = self.add("node", **position)
        return self.tag(self.nodes[place], tags)

    def way(self, *places, **tags):
        nodes = [self.node(place) for place in places]
        way = self.add("way")
        for node in nodes:
            xml.SubElement(way, "nd", ref=node.get("id"))
        return self.tag(way, tags)

    def street(self, *places, highway="residential", **tags):
        return self.way(*places, highway=highway, **tags)

    def relation(self, *members, **tags):
        """Each member is a role and a node or way."""
        relation = self.add("relation")
        for role, member in members:
            xml.SubElement(relation, "member", type=member.tag, ref=member.get("id"), role=role)
        return self.tag(relation, tags)

    def grid(self, blocks=4, block_m=200, **tags):
        """Streets from the centre to the north and east, as a way for each side of a block.
        Returns those by their two ends, the western or southern first."""
        marks = range(0, blocks * block_m + 1, block_m)
        sides = [side for mark in marks for start, end in itertools.pairwise(marks)
                 for side in (((start, mark), (end, mark)), ((mark, start), (mark, end)))]
        return {side: self.street(*side, **tags) for side in sides}

    def write(self, path):
        """Nodes, ways and relations come mixed, in the order in which they were made."""
        xml.ElementTree(self.root).write(path, encoding="utf-8", xml_declaration=True)
        return path

    def load(self, stack, folder):
        """Imports it into the city at its centre. Returns what the command printed."""
        return import_map(stack, self.city(stack), self.write(folder / "map.osm"))

    def city(self, stack):
        return stack.operator.get("/v1/places", **self.centre).expect(200)["city"]


def import_map(stack, city, path, *options):
    done = stack.flagfall("map", "import", *options, city, path)
    assert done.returncode == 0, done.stderr
    return done.stdout


def route(person, start, end, **query):
    ends = {"from": f"{start['lat']},{start['lon']}", "to": f"{end['lat']},{end['lon']}"}
    return person.get("/v1/routes", **ends, **query).expect(200)


def decode_polyline(text):
    changes, bits, shift = [], 0, 0
    for group in (ord(letter) - 63 for letter in text):
        bits, shift = bits | (group & 31) << shift, shift + 5
        if group < 32:
            changes.append(~(bits >> 1) if bits & 1 else bits >> 1)
            bits = shift = 0
    lats, lons = itertools.accumulate(changes[::2]), itertools.accumulate(changes[1::2])
    return [{"lat": lat / 1e5, "lon": lon / 1e5} for lat, lon in zip(lats, lons)]
