"""A stand-in for osrm-routed, written from its HTTP API's documentation, over any road graph."""
import collections
import functools
import http.server
import json
import math
import re
import threading
import urllib.parse

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from .people import METRES_PER_DEGREE
from .stand_in import QuietHandler

MAX_TABLE_SIZE = 100
URL = re.compile(r"/(\w+)/(\w+)/\w+/(-?[\d.]+,-?[\d.]+(?:;-?[\d.]+,-?[\d.]+)*)")
OPTIONS = {"route": {"generate_hints", "overview"},
           "table": {"generate_hints", "sources", "destinations"}}

Call = collections.namedtuple("Call", "service points headers")


class Refusal(Exception):
    """With one of OSRM's codes."""


class Roads:
    """Junctions as rows of lat and lon, and one-way streets as (from, to, seconds)."""

    def __init__(self, junctions, streets):
        self.junctions = np.array(junctions)
        quickest = {(a, b): max(seconds, 0.1) for a, b, seconds in sorted(streets, reverse=True)}
        self.graph = csr_matrix((list(quickest.values()), tuple(zip(*quickest))),
                                shape=(len(junctions), len(junctions)))
        self.times_to = functools.cache(lambda end: dijkstra(self.graph.T, indices=end))

    @classmethod
    def manhattan(cls, data):
        nodes = np.loadtxt(data / "roads/manhattan_nodes.csv", delimiter=",")
        edges = np.loadtxt(data / "roads/manhattan_edges.csv", delimiter=",", dtype=int)
        return cls(nodes[:, 1:], (edges - [1, 1, 0]).tolist())

    def point(self, junction):
        return dict(zip(("lat", "lon"), self.junctions[junction].tolist()))

    def straight_m(self, place, junctions=slice(None)):
        north, east = (self.junctions[junctions] - place).T
        return np.hypot(north, east * np.cos(np.radians(place[0]))) * METRES_PER_DEGREE

    def snap(self, place):
        """As OSRM does, however far the nearest road is."""
        return int(self.straight_m(place).argmin())

    def times_s(self, sources, destinations):
        return np.array([self.times_to(int(end))[sources] for end in destinations]).T

    def leg(self, start, end):
        """Metres and seconds along the quickest way."""
        times_s, before = dijkstra(self.graph, indices=start, return_predecessors=True)
        if np.isinf(times_s[end]):
            raise Refusal("NoRoute")
        distance_m, at = 0, end
        while at != start:
            distance_m += self.straight_m(self.junctions[at], before[at])
            at = before[at]
        return round(distance_m, 1), round(times_s[end], 1)


def waypoints(roads, places):
    snapped = [roads.snap(place) for place in places]
    return snapped, [{"name": "", "location": roads.junctions[junction][::-1].tolist(),
                      "distance": roads.straight_m(place, junction)}
                     for place, junction in zip(places, snapped)]


def route(roads, places, options):
    ends, points = waypoints(roads, places)
    distance_m, duration_s = roads.leg(*ends)
    leg = {"distance": distance_m, "duration": duration_s, "weight": duration_s}
    return {"waypoints": points, "routes": [{**leg, "legs": [{**leg, "steps": []}]}]}


def chosen(places, indices):
    if indices == "all":
        return places
    if not all(index.isdecimal() and int(index) < len(places) for index in indices.split(";")):
        raise Refusal("InvalidOptions")
    return [places[int(index)] for index in indices.split(";")]


def table(roads, places, options):
    if len(places) > MAX_TABLE_SIZE:
        raise Refusal("TooBig")
    (starts, sources), (ends, destinations) = (
        waypoints(roads, chosen(places, options.get(side, "all")))
        for side in ("sources", "destinations"))
    durations = [[None if math.isinf(time_s) else time_s for time_s in row]
                 for row in roads.times_s(starts, ends).round(1).tolist()]
    return {"durations": durations, "sources": sources, "destinations": destinations}


def parse(target):
    """The service, its places as (lat, lon), and its options."""
    path, _, query = target.partition("?")
    if not (found := URL.fullmatch(path)):
        raise Refusal("InvalidUrl")
    service, version, coordinates = found.groups()
    options = dict(urllib.parse.parse_qsl(query))
    places = [tuple(map(float, pair.split(",")))[::-1] for pair in coordinates.split(";")]
    for code, holds in (("InvalidService", service in OPTIONS), ("InvalidVersion", version == "v1"),
                        ("InvalidQuery", set(options) <= OPTIONS.get(service, set())),
                        ("InvalidOptions", len(places) >= 2),
                        ("InvalidValue", (np.abs(places) <= (90, 180)).all())):
        if not holds:
            raise Refusal(code)
    return service, places, options


class Handler(QuietHandler):
    protocol_version = "HTTP/1.1"
    # The head and the body are written apart with Nagle's algorithm on, so the body waits for the
    # caller to acknowledge the head, as a real OSRM's does.
    disable_nagle_algorithm = False

    def answer(self):
        try:
            service, places, options = parse(self.path.removeprefix(self.server.prefix))
            self.server.calls.append(Call(service, len(places), self.headers))
            serve = route if service == "route" else table
            return 200, {"code": "Ok", **serve(self.server.roads, places, options)}
        except Refusal as refusal:
            self.server.refusals.append(str(refusal))
            return 400, {"code": str(refusal), "message": f"Cannot serve {self.path}"}

    def do_GET(self):
        status, body = self.server.spoil(*self.answer())
        self.reply(status, (body if isinstance(body, str) else json.dumps(body)).encode())


class FakeOsrm(http.server.ThreadingHTTPServer):
    """`spoil` may change each reply's status and body, hold it up, or hang up by raising."""
    prefix = "/osrm"
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.reset(None)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reset(self, roads):
        self.roads, self.calls, self.refusals = roads, [], []
        self.mend()

    def mend(self):
        self.spoil = lambda status, body: (status, body)

    def handle_error(self, request, client_address):
        """A caller that gave up, or a hang-up that was meant."""
