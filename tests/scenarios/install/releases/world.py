"""Fills a release's stack with data of every kind: the cities and people here, and the rest in
world_trips.py and world_market.py. When a release stores a new kind of data, add some."""
import time

import world_market
import world_trips
from harness.client import Client
from harness.locks import await_waiters
from harness.maps import Map
from harness.people import Merchant, Operator, box, shifted
from harness.providers import FakeStripe, FakeVnpay
from harness.receivers import Receiver
from harness.rides import set_online
from harness.waiting import eventually
from harness.zones import square

# Timers are as long as they may be, so that none fires while the test reads. The search is narrow,
# so that a trip is offered only to the drivers at its own spot.
DISPATCH = {"offer_s": 600, "bid_s": 600, "search_s": 3600, "silence_s": 3600, "no_show_s": 0,
            "radius_m": 500, "max_radius_m": 500}
FEES = {"waiting_per_minute": 35, "free_waiting_s": 600, "cancellation_fee": 400,
        "free_cancel_s": 0}
DOLLARS = {"base": 250, "per_km": 153, "per_minute": 41, "minimum": 700, **FEES}
DONG = {"base": 12000, "per_km": 9500, "per_minute": 450, "minimum": 25000, "pricing": "metered",
        **FEES, "waiting_per_minute": 1000, "cancellation_fee": 10000}
DINARS = {"base": 350, "per_km": 125, "per_minute": 33, "minimum": 1000, **FEES}

# No clock here has summer time, so moving a recording moves local times as far as those in UTC.
CITIES = {
    "panama": {"name": "Panamá", "currency": "USD", "timezone": "America/Panama", "tariff": DOLLARS,
               "class_tariffs": [
                   {"vehicle_class": "van", "base": 400, "per_km": 210, "per_minute": 55,
                    "minimum": 1100},
                   {**DOLLARS, "vehicle_class": "premium", "base": 600, "pricing": "metered"}],
               "pool": {"discount_percent": 33, "wait_s": 3600, "detour_s": 3600},
               "delivery": {"answer_s": 3600, "freshness_s": 86400},
               "demand": {"window_s": 40, "surge_max": 1}},
    "saigon": {"name": "Sài Gòn", "currency": "VND", "timezone": "Asia/Ho_Chi_Minh", "tariff": DONG,
               "dispatch": {"mode": "grab", "policy": "nearest", "travel_factor": 1.25}},
    "kuwait": {"name": "الكويت", "currency": "KWD", "timezone": "Asia/Kuwait", "tariff": DINARS,
               "dispatch": {"mode": "bid"}, "products": ["ride", "pool"]},
    "ghost": {"name": "Ghost Town", "currency": "EUR", "timezone": "UTC", "tariff": DOLLARS},
}
CENTRES = {"panama": {"lat": 9, "lon": -79.5}, "saigon": {"lat": 10.8, "lon": 106.7},
           "kuwait": {"lat": 29.3, "lon": 47.9}, "ghost": {"lat": -20, "lon": -30}}


class NamedStripe(FakeStripe):
    """As with Stripe itself, a page's address holds the name of its session."""

    def create(self, form):
        status, shown = super().create(form)
        session = self.sessions.pop(shown["url"])
        session["url"] = f"{self.url}/c/pay/{session['id']}"
        self.sessions[session["url"]] = session
        return status, {**shown, "url": session["url"]}


class World:
    def __init__(self):
        self.stripe, self.vnpay, self.receiver = NamedStripe(), FakeVnpay(), Receiver()
        self.notes = {"keyed_calls": [], "unused_vouchers": [], "cancellation_fees": {}}
        self.zones, self.spots_taken = {}, 0

    def settings(self):
        return {**self.stripe.settings(), **self.vnpay.settings(), "round_ms": 100,
                "public_url": "http://flagfall.invalid/", "webhook_networks": "127.0.0.1",
                "payment_return_url": "http://flagfall.invalid/rider/"}

    def addresses(self):
        return {"stripe": self.stripe.url, "vnpay": self.vnpay.url,
                "receiver": self.receiver.url.removesuffix("/events")}

    def fill(self, stack):
        """Leaves the daemons stopped."""
        self.stack = stack
        self.operator = stack.operator = stack.person(Operator, "olga")
        self.merchant = stack.person(Merchant, "pho-88")
        for fake in (self.stripe, self.vnpay):
            fake.call_back(stack.url())
        self.add_cities()
        self.add_map()
        world_market.add_sales(self)
        world_trips.add_history(self)
        world_market.add_auctions(self)
        world_trips.add_open_trips(self)
        self.add_queues_and_trackers()
        self.add_webhooks_and_alarms()
        self.add_suspensions()
        # Only an outage of Kafka makes geo-svc call this.
        stack.sql("""SELECT flagfall.fixes_lost('{"run": "first", "count": 7}')""")
        self.stop_in_mid_work()

    def keyed(self, person, path, body, status=201):
        """Posts under an idempotency key, for the test to repeat. The path and the body must hold
        no time and no id, since moving the recording would make it another request."""
        key = f"key-{len(self.notes['keyed_calls'])}"
        reply = person.post(path, body, key=key).expect(status)
        self.notes["keyed_calls"].append({
            "role": person.role, "id": person.id, "path": path, "body": body, "key": key,
            "status": status, "reply": reply})
        return reply

    def spot(self, city):
        """A place that no other trip starts from, outside every zone."""
        self.spots_taken += 1
        return shifted(CENTRES[city], 0, 1500 * self.spots_taken)

    def put_city(self, city, dispatch=None, **changes):
        terms = {**CITIES[city], **changes}
        terms["dispatch"] = {**DISPATCH, **terms.get("dispatch", {}), **(dispatch or {})}
        assert self.operator.put(f"/v1/cities/{city}", terms).status in (200, 201)

    def put_zone(self, city, zone, kind, north_m, **terms):
        self.zones[zone] = shifted(CENTRES[city], north_m)
        self.operator.put(f"/v1/cities/{city}/zones/{zone}", {
            "name": zone.title(), "kind": kind, "boundary": square(self.zones[zone]), **terms
        }).expect(201)

    def add_cities(self):
        for city, at in CENTRES.items():
            self.put_city(city, boundary=box(at["lat"] - 0.2, at["lon"] - 0.1, at["lat"] + 0.2,
                                             at["lon"] + 1))
        self.put_zone("panama", "fair", "area", -3000, surcharge=75, dropoff_surcharge=50)
        self.put_zone("panama", "gate", "area", -3200, name='Gate "B", east', surcharge=20)
        self.put_zone("panama", "port", "area", -6000, dropoff_surcharge=130)
        self.put_zone("panama", "airport", "airport", -9000, surcharge=500, flat_fare=3000,
                      flat_fare_zone="port", grace_s=3600)
        self.put_zone("panama", "mall", "no_pickup", -12000)
        self.put_zone("saigon", "market", "rank", -3000, name="Chợ Bến Thành", surcharge=5000,
                      grace_s=3600)
        self.put_zone("kuwait", "towers", "airport", -3000, flat_fare=4250, surcharge=255)
        self.put_zone("ghost", "saloon", "area", -3000, surcharge=10)

    def add_map(self):
        """It lies far from every trip, so that none is quoted by it or teaches it."""
        drawn = Map(shifted(CENTRES["saigon"], 15000))
        drawn.street((0, 0), (400, 0), (400, 300), (0, 300), (0, 0), name="Main Street",
                     oneway="yes")
        for number, place in enumerate([(100, -10), (410, 200)], 1):
            drawn.node(place, addr__housenumber=number, addr__street="Main Street")
        drawn.load(self.stack, self.stack.state)

    def add_queues_and_trackers(self):
        for name, zone in (("first-in-line", "airport"), ("second-in-line", "airport"),
                           ("at-the-rank", "market")):
            driver = self.stack.driver(self.zones[zone], name)
            eventually(lambda: driver.report().get("queues"))
        wish = {"driver_id": "cab-17"}
        revoked = self.operator.post("/v1/trackers", wish, key="revoked").expect(201)
        self.operator.delete(f"/v1/trackers/{revoked['id']}").expect(200)
        kept = self.operator.post("/v1/trackers", wish, key="kept").expect(201)
        path = kept["url"][kept["url"].index("/v1/track/"):]
        fix = {"_type": "location", **self.spot("panama"), "tst": int(time.time())}
        Client(self.stack.url()).post(path, fix).expect(200)
        Client(self.stack.url()).post(f"{path}?id=1&alarm=sos").expect(200)
        eventually(lambda: self.operator.get("/v1/alarms").json["alarms"])
        self.notes["tracker"] = {"driver_id": "cab-17", "path": path}

    def add_webhooks_and_alarms(self):
        """One webhook has refused an event with 410, which disables it, so its backlog stays."""
        gone = self.operator.post("/v1/webhooks", {"url": self.receiver.url}).expect(201)
        self.receiver.status = 410
        rider, driver, trip = self.aboard
        rider.act(trip, "sos", {"position": trip["pickup"], "note": "Help"}).expect(201)
        eventually(lambda: self.operator.get("/v1/webhooks").json["webhooks"][0]["disabled"])
        alarm = driver.act(trip, "sos").expect(201)
        self.operator.post(f"/v1/alarms/{alarm['id']}/close",
                           {"resolution": "Pressed by mistake"}).expect(200)
        world_market.add_open_payments(self)
        well = self.operator.post("/v1/webhooks", {"url": self.receiver.url + "/trips",
                                                   "events": ["trip"]}).expect(201)
        self.notes["webhook_secrets"] = {hook["id"]: hook["secret"] for hook in (gone, well)}

    def add_suspensions(self):
        for person, terms in (("rude-rider", {"reason": "Rude"}), ("never-seen", {}),
                              ("forgiven", {})):
            assert self.operator.put(f"/v1/suspensions/{person}", terms).status in (200, 201)
        self.operator.delete("/v1/suspensions/forgiven").expect(200)
        self.operator.put("/v1/cities/nowhere", {"name": "A refusal, for the audit"}).expect(422)

    def stop_in_mid_work(self):
        """Stops the daemons one by one, each leaving work that only the database knows of."""
        stack = self.stack
        eventually(lambda: not stack.sql("SELECT 1 FROM trips.outbox"))
        stack.kill("dispatch-svc")
        stack.kill("geo-svc")
        set_online(stack.driver(name="gone-home"), False)
        stack.kill("trip-svc")
        unheard = world_market.buy(self, "vera", "vouchers", ticket_type="small")
        self.notes["unused_vouchers"].append(
            {"rider_id": "vera", "amount": 300, "code": unheard["passes"][0]["code"]})
        self.operator.post("/v1/people/half-erased/erase").expect(503)
        self.notes["unfinished_erasure"], = stack.sql(
            "SELECT person_id, pseudonym FROM market.erasures")

        # The orders wait for their sales' locks, and are stored only once their daemon has died.
        sales = [self.sales[name]["id"] for name in ("sold out", "last seat")]
        with stack.database() as database:
            database.cursor().execute(
                "SELECT FROM market.sales WHERE id = ANY (%s::uuid[]) FOR NO KEY UPDATE", [sales])
            calls = [stack.rider("queuer").send("POST", f"/v1/sales/{sale}/orders", {},
                                                headers={"Prefer": "respond-async"})
                     for sale in sales]
            await_waiters(stack, len(calls))
            stack.kill("market-svc")
        queued = "SELECT 1 FROM market.orders WHERE status = 'queued'"
        eventually(lambda: len(stack.sql(queued)) == len(sales))
