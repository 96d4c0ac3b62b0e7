"""Phone tracker apps, with messages shaped like theirs."""
import datetime
import time
import urllib.parse

from .client import Client
from .geo import distance_m, sightings


def rfc3339(at):
    return datetime.datetime.fromtimestamp(at, datetime.timezone.utc).isoformat()


def form(point, at):
    return urllib.parse.urlencode({"id": 481207, "timestamp": at, **point, "speed": 12.5,
                                   "bearing": 90.0, "accuracy": 0.0, "batt": 76.0})


def traccar_8(point, at):
    return "?" + form(point, at), None


def traccar_9(point, at):
    coords = {"latitude": point["lat"], "longitude": point["lon"], "accuracy": 6, "speed": -1}
    return "", {"device_id": "481207", "location": {"timestamp": rfc3339(at), "coords": coords}}


def traccar_10(point, at):
    return "", form(point, at).encode()


def owntracks(point, at):
    return "", {"_type": "location", **point, "tst": at, "acc": 6, "vel": 23, "cog": 90}


class Phone:
    def __init__(self, stack, driver=None, **options):
        self.stack, self.driver = stack, driver or stack.driver()
        self.tracker = stack.operator.post(
            "/v1/trackers", {"driver_id": self.driver.id}, **options).expect(201)
        self.origin, start, self.secret = self.tracker["url"].partition("/v1/track/")
        self.path = start + self.secret

    def send(self, query="", body=None, via=None):
        return Client(via or self.origin).post(self.path + query, body)

    def report(self, point, ago_s=0, app=owntracks, via=None):
        return self.send(*app(point, int(time.time()) - ago_s), via)

    def is_at(self, point):
        return [distance_m(seen, point) < 1
                for seen in sightings(self.stack, self.driver, point)] == [True]
