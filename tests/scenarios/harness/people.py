"""Riders, drivers and operators, doing what their apps would."""
import datetime
import itertools
import math

from .client import Client
from .waiting import await_next_millisecond, eventually

METRES_PER_DEGREE = 6371008.8 * math.pi / 180
TARIFF = {"base": 250, "per_km": 150, "per_minute": 40, "minimum": 500}
PLACES = {"arrive": "pickup", "start": "pickup", "complete": "dropoff"}


def shifted(point, north_m=0, east_m=0):
    east = east_m / METRES_PER_DEGREE / math.cos(math.radians(point["lat"]))
    return {"lat": round(point["lat"] + north_m / METRES_PER_DEGREE, 7),
            "lon": round((point["lon"] + east + 180) % 360 - 180, 7)}


def box(south, west, north, east):
    corners = [[west, south], [east, south], [east, north], [west, north], [west, south]]
    return {"type": "Polygon", "coordinates": [corners]}


def city_body(boundary, **dispatch):
    return {"name": "Testville", "currency": "USD", "timezone": "UTC", "tariff": TARIFF,
            "dispatch": dispatch, "boundary": boundary}


class Person(Client):
    def __init__(self, url, token, name):
        super().__init__(url, token)
        self.id = name

    def via(self, url):
        """The same person, talking to one daemon instead of nginx."""
        return type(self)(url, self.token, self.id)

    def trip(self, trip):
        return self.get(f"/v1/trips/{trip['id']}").expect(200)

    def act(self, trip, action, body=None, **options):
        return self.post(f"/v1/trips/{trip['id']}/{action}", body, **options)

    def await_status(self, trip, status):
        eventually(lambda: self.trip(trip)["status"] == status)

    def events(self, trip):
        return self.get(f"/v1/trips/{trip['id']}/events").expect(200)["events"]

    def nearby(self, point, **query):
        return self.get("/v1/nearby", **point, **query).expect(200)["drivers"]


class Rider(Person):
    role = "rider"

    @staticmethod
    def ride(pickup, **extras):
        return {"pickup": pickup, "dropoff": shifted(pickup, north_m=3000), **extras}

    def book(self, pickup, **extras):
        return self.post("/v1/ride-requests", self.ride(pickup, **extras)).expect(201)


class Driver(Person):
    role = "driver"
    at = None

    def report(self, point=None, **extras):
        """Reports from a point, or from the last one again."""
        if point and self.at:
            await_next_millisecond()
        self.at = point or self.at
        return self.post("/v1/locations", {**self.at, **extras}).expect(200)

    def state(self):
        """As trip-svc has it, which is the truth."""
        return self.get("/v1/drivers/me").expect(200)

    def await_offer(self, trip):
        offers = eventually(
            lambda: [offer for offer in self.report()["offers"] if offer["trip_id"] == trip["id"]])
        return offers[0]

    def answer(self, offer, action="accept", **options):
        return self.post(f"/v1/offers/{offer['id']}/{action}", **options)

    def take(self, trip, *actions):
        """Accepts the trip when it is offered, then takes these steps."""
        trip = self.answer(self.await_offer(trip)).expect(200)
        for action in actions:
            trip = self.step(trip, action).expect(200)
        return trip

    def step(self, trip, action, body=None):
        """Takes a step from the place where it belongs, unless the driver has no position."""
        if self.at and action in PLACES:
            self.report(trip[PLACES[action]])
        return self.act(trip, action, body)


class Merchant(Person):
    role = "merchant"

    def confirm(self, trip, ready_in_s=0):
        ready_at = datetime.datetime.now().astimezone() + datetime.timedelta(seconds=ready_in_s)
        return self.act(trip, "confirm", {"ready_at": ready_at.isoformat()}).expect(200)


class Operator(Person):
    role = "operator"
    plots = itertools.count()

    def new_town(self, terms=None, name=None, **dispatch):
        """Adds a city 20 km across, 100 km or more from any other. Returns its centre."""
        plot = next(self.plots)
        lat, lon = -35 + plot // 40 * 2, -140 + plot % 40 * 2
        body = city_body(box(lat - 0.1, lon - 0.1, lat + 0.1, lon + 0.1), **dispatch)
        self.put(f"/v1/cities/{name or f'town-{plot}'}", {**body, **(terms or {})}).expect(201)
        return {"lat": lat, "lon": lon}

    def nearby_ids(self, point, **query):
        return [driver["id"] for driver in self.nearby(point, **query)]
