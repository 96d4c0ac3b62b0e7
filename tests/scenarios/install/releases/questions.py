"""Asks a release every GET route about all that it has stored, as each role that sees it."""
import datetime
import itertools
import json
import re
import urllib.parse

from harness.client import Client
from harness.contract import SPEC
from harness.waiting import eventually

PARTS = ("profile", "trips", "offers", "alarms", "trails", "queues", "trackers", "orders", "bids",
         "auctions", "payments")
EXPORTED = {"ana": PARTS, "bo": ("trips", "orders"), "dan": ("profile", "trips", "payments"),
            "minh": ("trails",), "haggler": ("offers",), "bidder-2": ("offers",),
            "aboard": ("alarms",), "cab-17": ("trackers",), "first-in-line": ("queues",),
            "pho-88": ("auctions",), "rude-rider": ("profile",), "erin": ("trips", "orders")}
ENDED = ("completed", "canceled", "expired")

# The routes that show nothing of the database: what Redis holds, providers' callbacks, and health.
NOT_STORED = {"/v1/nearby", "/v1/cities/{id}/demand", "/v1/cities/{id}/drivers",
              "/v1/drivers/me/link", "/v1/payments/vnpay/ipn", "/v1/payments/vnpay/return",
              "/healthz", "/readyz", "/metrics"}
# This goes by the hour of the day, which is another once the stored times are moved to the present.
NOT_STORED.add("/v1/quoted-times")
# A tile is a picture, which any release may draw differently.
NOT_STORED.add("/v1/tiles/{z}/{x}/{y}")


class Questions:
    def __init__(self, stack):
        self.stack, self.replies = stack, {}

    def note(self, role, person, path, status, body):
        """Calls that got the same reply share its line."""
        reply = self.replies.setdefault(json.dumps([status, body], sort_keys=True),
                                        {"calls": [], "status": status, "body": body})
        call = f"{role} {urllib.parse.quote(person)} {path}"
        if call not in reply["calls"]:
            reply["calls"].append(call)
        return body

    def ask(self, path, role="operator", person="olga"):
        reply = Client(self.stack.url(), self.stack.token(role, person)).get(path)
        assert reply.status in (200, 403, 404, 409, 422), (path, reply)
        if reply.status != 200:
            return self.note(role, person, path, reply.status, {"code": reply.json["code"]})
        return self.note(role, person, path, 200, reply.text if reply.json is None else reply.json)

    def listen(self, path, count, role="operator", person="olga"):
        """The first events of a stream."""
        with Client(self.stack.url(), self.stack.token(role, person)).stream(path) as stream:
            events = [{"event": event.name, "data": event.data}
                      for event in itertools.islice(stream, count)]
        self.note(role, person, path, 200, events)

    def listed(self, subjects):
        return self.ask(f"/v1/{subjects}?limit=500")[subjects]

    def unasked_routes(self):
        paths = {call.split(" ")[2].partition("?")[0]
                 for reply in self.replies.values() if reply["status"] == 200
                 for call in reply["calls"]}
        return {route for route, operations in SPEC["paths"].items() if "get" in operations
                and not any(re.fullmatch(re.sub(r"{\w+}", "[^/]+", route), path) for path in paths)}


def ask_of_trips(questions, trips):
    ask = questions.ask
    for trip in trips:
        path, rider = f"/v1/trips/{trip['id']}", ("rider", trip["rider_id"])
        driver = trip["driver_id"] and ("driver", trip["driver_id"])
        ask(path, *rider)
        events = ask(f"{path}/events")["events"]
        if trip["status"] in ENDED:
            for party in filter(None, (("operator", "olga"), rider, driver)):
                ask(f"{path}/receipt", *party)
        else:
            ask("/v1/trips/current", *rider)
            ask(f"/v1/people/{trip['rider_id']}/export?part=trips")  # has the lines of its fare
        if trip["rider_id"] == "ana" and trip["status"] == "completed":
            ask(f"{path}/ratings")
            ask(f"{path}/ratings", *driver)
        if trip.get("pricing") == "metered":
            ask(f"{path}/trail", *rider)
        if "bidding" in trip:
            ask(f"{path}/bids", *rider)
        if "code" in trip and driver:
            ask(path, *driver)
        if "order" in trip:
            ask(path, "merchant", trip["order"]["merchant_id"])
        if len(events) > 6:
            ask(f"{path}/events", *rider)
            ask(path, "driver", "flaky")
            questions.listen(f"{path}/stream", len(events), *rider)
    for query in ("status=scheduled", "product=pool", "city=ghost", "stuck=true", "driver_id=minh",
                  "merchant_id=pho-88", f"limit=3&after={trips[20]['id']}"):
        ask(f"/v1/trips?{query}")
    ask("/v1/trips", "rider", "noor")
    ask("/v1/trips", "driver", "ali")
    questions.listen("/v1/merchants/me/stream", 1, "merchant", "pho-88")


def ask_of_cities(questions, world, trips):
    ask, today, margin = questions.ask, datetime.date.today(), datetime.timedelta(3)
    questions.listed("cities")
    for city in sorted({trip["city"] for trip in trips}):
        path = f"/v1/cities/{city}"
        ask(path)
        ask(path, "rider", "ana")
        ask(f"{path}/outline")
        ask(f"/v1/activity?city={city}")
        ask(f"/v1/bookings?city={city}", "driver", "dan")
        for zone in ask(f"{path}/zones").get("zones", []):
            ask(f"{path}/zones/{zone['id']}")
            ask(f"{path}/zones/{zone['id']}/queue")
        period = f"city={city}&from={today - margin}&to={today + margin}"
        ask(f"/v1/exports/trips?{period}")
        for driver in sorted({trip["driver_id"] for trip in trips if trip["driver_id"]
                              and trip["city"] == city and trip["status"] in ENDED}):
            ask(f"/v1/statements/{driver}?{period}")
            ask(f"/v1/statements/me?{period}", "driver", driver)
            ask(f"/v1/statements/{driver}/csv?{period}")
    ask("/v1/cities/panama/zones/airport/queue", "driver", "second-in-line")
    for point in world.zones.values():
        ask(f"/v1/places?{urllib.parse.urlencode(point)}", "rider", "ana")


def ask_of_maps(questions):
    """Each map has a Main Street with house numbers, and the routes run between its doors."""
    ask = questions.ask
    for city in questions.listed("cities"):
        if "version" not in ask(f"/v1/maps/{city['id']}"):
            continue
        doors = [ask(f"/v1/addresses?city={city['id']}&q={number}+main+street&limit=1",
                     "rider", "ana")["addresses"][0] for number in (1, 2)]
        for start, end in (doors, doors[::-1]):
            ask(f"/v1/addresses?lat={start['lat']}&lon={start['lon']}&limit=1", "rider", "ana")
            ask(f"/v1/routes?from={start['lat']},{start['lon']}&to={end['lat']},{end['lon']}",
                "rider", "ana")


def ask_of_people(questions):
    ask = questions.ask
    for driver in questions.listed("drivers"):
        if driver["offers"] or len(driver["stops"]) > 1 or driver["id"] in ("dan", "gone-home"):
            ask(f"/v1/drivers/{driver['id']}")
            ask("/v1/drivers/me", "driver", driver["id"])
    questions.listen("/v1/drivers/me/stream", 1, "driver", "pooler")
    for role, person in (("rider", "ana"), ("driver", "dan")):
        ask("/v1/ratings/me", role, person)
        ask(f"/v1/ratings/{person}")
    for person, parts in EXPORTED.items():
        for part in parts:
            ask(f"/v1/people/{person}/export?part={part}")
    ask("/v1/people/me/export?part=trips", "rider", "linh")
    ask("/v1/trips", "rider", "rude-rider")
    for path in ("suspensions", "trackers", "alarms", "alarms?status=open", "alarms?status=closed",
                 "audit?limit=500"):
        ask(f"/v1/{path}")
    for hook in ask("/v1/webhooks")["webhooks"]:
        ask(f"/v1/webhooks/{hook['id']}/failures")


def ask_of_market(questions):
    ask = questions.ask
    for sale in questions.listed("sales"):
        ask(f"/v1/sales/{sale['id']}", "rider", "ana")
    for bought in questions.listed("orders"):
        ask(f"/v1/orders/{bought['id']}", "rider", bought["buyer_id"])
    for payment in questions.listed("payments"):
        ask(f"/v1/payments/{payment['id']}", "rider", payment["payer_id"])
    for auction in questions.listed("auctions"):
        path = f"/v1/auctions/{auction['id']}"
        for party in (("rider", "bo"), ("merchant", "pho-88")):
            ask(path, *party)
        ask(f"{path}/bids")
        ask(f"{path}/bids", "rider", "bo")
        questions.listen(f"{path}/stream", 1)
    for path in ("orders", "payments", "auctions"):
        ask(f"/v1/{path}", "rider", "cy")
    ask("/v1/payments", "driver", "haggler")
    ask("/v1/payments?status=unclaimed")
    ask("/v1/payments/providers")
    ask("/v1/ledger?limit=500")


def forget_new_hold(body):
    """The queued order got its stock after the restart, so the end of its hold was not stored."""
    for bought in body.get("orders", [body]) if isinstance(body, dict) else ():
        if bought.get("buyer_id") == "queuer" and bought["status"] == "held":
            del bought["expires_at"]


def ask_everything(stack, world):
    """Returns the replies, each with the calls that got it."""
    eventually(lambda: not stack.sql("SELECT 1 FROM market.orders WHERE status = 'queued'"))
    questions = Questions(stack)
    trips = questions.listed("trips")
    ask_of_trips(questions, trips)
    ask_of_cities(questions, world, trips)
    ask_of_maps(questions)
    ask_of_people(questions)
    ask_of_market(questions)
    assert questions.unasked_routes() == NOT_STORED, questions.unasked_routes() ^ NOT_STORED
    for reply in questions.replies.values():
        forget_new_hold(reply["body"])
    return list(questions.replies.values())
