"""Small street maps that a test draws, writes as OpenStreetMap files, and imports."""
import itertools
import math
import xml.etree.ElementTree as xml
import zlib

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

    def xml(self):
        """Nodes, ways and relations come mixed, in the order in which they were made."""
        return xml.tostring(self.root, encoding="utf-8", xml_declaration=True)

    def pbf_blocks(self):
        """The three blocks of an .osm.pbf file: a header without a box, the nodes, and the ways.
        The nodes' tags and the relations are left out."""
        texts = ["", *(tag.get(part) for tag in self.root.iter("tag") for part in "kv")]
        table = field(1, b"".join(field(1, text.encode()) for text in texts))
        nodes = b"".join(field(1, pbf_node(node)) for node in self.root.iter("node"))
        ways = b"".join(field(3, pbf_way(way, texts)) for way in self.root.iter("way"))
        return [pbf_block(b"OSMHeader", field(4, b"OsmSchema-V0.6")),
                *(pbf_block(b"OSMData", table + field(2, group)) for group in (nodes, ways))]

    def pbf(self):
        return b"".join(self.pbf_blocks())

    def write(self, path):
        path.write_bytes(self.xml())
        return path

    def load(self, stack, folder):
        """Imports it into the city at its centre. Returns what the command printed."""
        return import_map(stack, self.city(stack), self.write(folder / "map.osm"))

    def city(self, stack):
        return stack.operator.get("/v1/places", **self.centre).expect(200)["city"]


def varints(*numbers):
    return b"".join(bytes([number]) if number < 128
                    else bytes([128 | number & 127]) + varints(number >> 7) for number in numbers)


def zigzag(number):
    return number << 1 ^ number >> 63


def field(number, value):
    """One field of a protocol buffer, which holds a number or bytes."""
    if isinstance(value, int):
        return varints(number << 3, value)
    return varints(number << 3 | 2, len(value)) + value


def pbf_node(node):
    lat, lon = (zigzag(round(float(node.get(name)) * 1e7)) for name in ("lat", "lon"))
    return field(1, zigzag(int(node.get("id")))) + field(8, lat) + field(9, lon)


def pbf_way(way, texts):
    keys, values = ([texts.index(tag.get(part)) for tag in way.iter("tag")] for part in "kv")
    ids = [0, *(int(node.get("ref")) for node in way.iter("nd"))]
    return (field(1, int(way.get("id"))) + field(2, varints(*keys)) + field(3, varints(*values))
            + field(8, varints(*(zigzag(this - last) for last, this in itertools.pairwise(ids)))))


def pbf_block(kind, content):
    blob = field(2, len(content)) + field(3, zlib.compress(content))
    header = field(1, kind) + field(3, len(blob))
    return len(header).to_bytes(4, "big") + header + blob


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
