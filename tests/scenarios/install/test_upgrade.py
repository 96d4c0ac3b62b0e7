"""What an earlier version stored opens whole, and its trips run on.

Each folder in releases/ is a database that a release wrote, with what that release answered about
it. releases/record.py makes them.
"""
import collections
import contextlib
import copy
import datetime
import fractions
import itertools
import json
import subprocess
import time
import urllib.parse

import pytest

from harness.client import Client
from harness.contract import ROOT
from harness.database import DROP_SCHEMAS
from harness.geo import city_at
from harness.market import (bid, close, moment, new_sale, order, pay_by_hand, read_auction,
                            read_order)
from harness.people import TARIFF, shifted
from harness.receivers import Receiver, signature
from harness.rides import assign, idle_driver, receipt_of, unix_time
from harness.shop import PAGES, inquire
from harness.stack import DAEMONS
from harness.waiting import eventually
from releases.comparison import as_table, changes_since, differences
from releases.recording import Recording

RECORDINGS = sorted(ROOT.glob("tests/scenarios/install/releases/*.*.*/"))
ENDED = ("completed", "canceled", "expired")
Call = collections.namedtuple("Call", "role person path")

FIRST_RULES = {"mode": "direct", "offer_s": 15, "search_s": 300, "radius_m": 3000,
               "max_radius_m": 15000, "grab_size": 10, "no_show_s": 300, "silence_s": 180}
SEARCHING, CARRIED = (f"00000000-0000-7000-8000-00000000000{digit}" for digit in "12")


def rebuild(stack, migrations):
    """An empty database as that many migrations left it."""
    for daemon in DAEMONS:
        stack.kill(daemon)
    stack.sql(DROP_SCHEMAS)
    stack.sql((ROOT / "sql/bootstrap.sql").read_text())
    for path in sorted(ROOT.glob("sql/migrations/*.sql"))[:migrations]:
        stack.sql(path.read_text())
        stack.sql("INSERT INTO flagfall.migrations VALUES (%s)", f"migrations/{path.name}")


def rebuild_as_first_version(stack):
    rebuild(stack, 4)
    # Its one function whose result has changed since, which CREATE OR REPLACE would refuse.
    stack.sql("""CREATE FUNCTION trips.driver_work(driver text)
                 RETURNS TABLE (offers jsonb[], trips jsonb[])
                 LANGUAGE sql AS 'SELECT NULL::jsonb[], NULL::jsonb[]'""")


def store_trip(stack, trip_id, rider, ride, steps, driver=None):
    stack.sql("""INSERT INTO trips.trips VALUES (%s, %s, %s, %s, %s, NULL, 'old', %s, %s, now(),
                 now(), CASE WHEN %s THEN now() + interval '5 min' END)""", trip_id, steps[-1][0],
              len(steps), rider.id, driver and driver.id, json.dumps(ride), json.dumps(FIRST_RULES),
              driver is None)
    for version, (status, action, actor) in enumerate(steps, 1):
        stack.sql("INSERT INTO trips.events VALUES (%s, %s, now(), %s, %s, %s, NULL, %s)",
                  trip_id, version, status, action, actor, driver.id if version > 1 else None)


def test_the_first_versions_cities_and_trips_carry_on(own_stack):
    stack = own_stack
    town = stack.operator.new_town()
    (shape,), = stack.sql("SELECT shape FROM geo.cities")
    rebuild_as_first_version(stack)
    city = {"id": "old", "name": "Old", "currency": "USD", "timezone": "UTC", "tariff": TARIFF,
            "dispatch": FIRST_RULES}
    stack.sql("INSERT INTO geo.cities VALUES ('old', nextval('geo.revisions'), %s, %s)",
              json.dumps(city), shape)
    ride = {"product": "ride", "pickup": town, "dropoff": shifted(town, 900), "note": None,
            "needs": {"classes": ["standard"], "seats": 1, "features": []}, "distance_m": 1170,
            "duration_s": 279, "fare": {"amount": 612, "currency": "USD"}}
    waiting, aboard, busy = stack.rider(), stack.rider(), stack.driver()
    steps = [("searching", "request", "rider"), ("accepted", "assign", "operator"),
             ("arrived", "arrive", "driver"), ("in_progress", "start", "driver")]
    store_trip(stack, SEARCHING, waiting, ride, steps[:1])
    store_trip(stack, CARRIED, aboard, ride, steps, busy)
    stack.sql("INSERT INTO trips.drivers VALUES (%s, true, NULL, %s, 2)", busy.id,
              json.dumps([{"trip_id": CARRIED, "kind": "dropoff", **ride["dropoff"]}]))
    stack.up()

    assert city_at(stack.operator, town) == "old"
    shown = stack.operator.get("/v1/cities/old").expect(200)
    assert shown["dispatch"].items() >= {
        **FIRST_RULES, "policy": "assignment", "travel_factor": 1, "pin": False,
        "next_trip_s": 120, "planning_s": 180, "boarding_s": 30}.items()
    assert shown["demand"]["surge_max"] == 1
    assert aboard.post("/v1/ride-requests", aboard.ride(town)).refusal == (409, "rider_busy")
    assert busy.act({"id": CARRIED}, "complete").expect(200).items() >= ride.items()
    assert stack.driver(town).take({"id": SEARCHING})["fare"] == ride["fare"]
    assert stack.rider().book(town, product="pool")["pool"]["discount_percent"] == 25
    order(waiting, new_sale(stack)).expect(201)


def restore(stack, recording):
    """Puts the release's database in the place of the stack's own, and empties Redis."""
    for daemon in DAEMONS:
        stack.kill(daemon)
    today = datetime.datetime.now(datetime.UTC).date()
    partitions = "".join(
        f"""CREATE TABLE geo.trails_{day:%Y%m%d} PARTITION OF geo.trails
            FOR VALUES FROM ('{day} UTC') TO ('{day + datetime.timedelta(1)} UTC');"""
        for day in (today + datetime.timedelta(days) for days in (-1, 0, 1)))
    # As a replica, the session fires no triggers, which would announce every row anew.
    script = f"""{DROP_SCHEMAS}; {recording.schema} {partitions}
                 SET session_replication_role = replica; {recording.rows}"""
    done = subprocess.run(["psql", "--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1",
                           "--file=-", stack.env["FLAGFALL_DATABASE_URL"]],
                          input=script, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    stack.redis().flushall()


def empty_tables(stack):
    tables = stack.sql("""SELECT oid::regclass::text FROM pg_class
                          WHERE relkind IN ('r', 'p') AND NOT relispartition
                            AND relnamespace::regnamespace::text !~ '^(pg_|information_schema)'""")
    return [name for name, in tables if not stack.sql(f"SELECT 1 FROM {name} LIMIT 1")]


def answer_to(stack, call, then):
    """The status and the body, in the form in which they were recorded."""
    client = Client(stack.url(), stack.token(call.role, call.person))
    if call.path.endswith("/stream"):
        with client.stream(call.path) as stream:
            return 200, [{"event": event.name, "data": event.data}
                         for event in itertools.islice(stream, len(then))]
    reply = client.get(call.path)
    return reply.status, as_table(reply.text) if reply.json is None else reply.json


def changed_replies(stack, recording):
    """Repeats every recorded call, and says what differs from the reply that is now due."""
    for reply in recording.replies:
        for words in reply["calls"]:
            role, person, path = words.split(" ")
            call, due = Call(role, urllib.parse.unquote(person), path), copy.deepcopy(reply["body"])
            due = as_table(due) if isinstance(due, str) else due
            if reply["status"] == 200 and isinstance(due, dict):
                for change in changes_since(recording.release):
                    change(recording, call, due)
            status, body = answer_to(stack, call, due)
            for difference in differences({"status": status, "body": body},
                                          {"status": reply["status"], "body": due}):
                yield f"{words}: {difference}"


def repeat_keyed_calls(stack, recording):
    for call in recording.notes["keyed_calls"]:
        client = Client(stack.url(), stack.token(call["role"], call["id"]))
        reply = client.post(call["path"], call["body"], key=call["key"]).expect(call["status"])
        assert not list(differences(reply, call["reply"])), call["path"]


def finish_payments(stack, recording, stripe, vnpay):
    """The attempts that had no result get one, and those that were refunded stay so."""
    for payment in recording.listed("payments"):
        path = f"/v1/payments/{payment['id']}"
        if payment["status"] == "refunded" and payment["trip_id"]:
            again = stack.operator.post("/v1/payments", {"trip_id": payment["trip_id"]})
            assert again.status == 409
        if payment["status"] != "pending":
            continue
        if payment["provider"] == "manual":
            stack.operator.post(f"{path}/confirm").expect(200)
        elif payment["provider"] == "vnpay":
            assert vnpay.deliver(vnpay.signed({
                "vnp_TmnCode": vnpay.terminal, "vnp_TxnRef": payment["id"].replace("-", ""),
                "vnp_Amount": payment["amount"] * 100, "vnp_TransactionNo": 1,
                "vnp_ResponseCode": "00", "vnp_TransactionStatus": "00"})) == "00"
        elif payment["trip_id"]:
            stripe.pay(payment)
        else:
            # With no webhook, the money is found only if the page's name has been kept.
            stripe.take_in_silence(payment)
            inquire(stack, payment)
        eventually(lambda: stack.operator.get(path).expect(200)["status"] == "paid")


def finish_auctions(stack, recording):
    for auction in recording.listed("auctions"):
        if auction["status"] == "scheduled":
            stack.sql("UPDATE market.auctions SET opens_at = now() WHERE id = %s", auction["id"])
            eventually(lambda: read_auction(stack.operator, auction)["status"] == "open")
        if auction["status"] in ("scheduled", "open"):
            bidder, least = stack.rider(), auction["minimum_bid"]
            assert bid(bidder, auction, least - 1).refusal == (409, "bid_too_low")
            bid(bidder, auction, least).expect(201)
            assert close(stack, auction)["winner_id"] == bidder.id
            won, = bidder.get("/v1/orders").expect(200)["orders"]
            assert pay_by_hand(stack, won).items() >= {"status": "paid", "amount": least}.items()


def finish_orders(stack, recording):
    for bought in recording.listed("orders"):
        if bought["status"] == "held":
            now = read_order(stack.operator, bought)
            paid = now if now["status"] == "paid" else pay_by_hand(stack, bought)
            assert (paid["status"], paid["amount"]) == ("paid", bought["amount"])
            stack.operator.post("/v1/check-ins", {"code": paid["passes"][0]["code"]}).expect(200)


def give_driver(stack, recording, trip):
    """By the trip's dearest bid or an open offer, or else by an operator."""
    offers = [(driver["id"], offer) for driver in recording.listed("drivers")
              for offer in driver["offers"] if offer["trip_id"] == trip["id"]]
    if trip["status"] == "searching" and "bidding" in trip:
        rider = stack.rider(trip["rider_id"])
        dearest = rider.get(f"/v1/trips/{trip['id']}/bids").expect(200)["bids"][-1]
        rider.post(f"/v1/bids/{dearest['id']}/accept").expect(200)
        return dearest["fare"]["amount"]
    if offers:
        stack.driver(name=offers[0][0]).answer(offers[0][1]).expect(200)
        return None
    if trip["status"] == "ordered":
        stack.operator.act(trip, "confirm", {"ready_at": moment(0)}).expect(200)
    elif trip["status"] == "scheduled":
        stack.sql("UPDATE trips.trips SET deadline_at = now() WHERE id = %s", trip["id"])
    stack.operator.await_status(trip, "searching")
    assign(stack, trip, idle_driver(stack)).expect(200)
    return None


def follow_stops(stack, driver):
    """Reports from each stop in turn, and takes its steps with the code that the rider has."""
    for stop in driver.state()["stops"]:
        trip = stack.operator.trip({"id": stop["trip_id"]})
        driver.report({"lat": stop["lat"], "lon": stop["lon"]})
        code = {"code": trip["code"]} if "code" in trip else None
        if stop["kind"] == "dropoff":
            driver.act(trip, "complete", code).expect(200)
            continue
        if trip["status"] == "accepted":
            driver.act(trip, "arrive").expect(200)
        driver.act(trip, "start", code).expect(200)


def lines_due(stack, recording, trip, agreed):
    """The lines that the release foresaw for an open trip, with what has come to be known since:
    the agreed amount, the wait at the pickup, and the meter's reading."""
    exported, = (each for each in recording.body(f"/v1/people/{trip['rider_id']}/export?part=trips")
                 ["items"] if each["id"] == trip["id"])
    lines = collections.Counter()
    for line in exported["lines"]:
        lines[line["kind"]] += line["amount"]
    tariff = recording.body(f"/v1/cities/{trip['city']}")["tariff"]
    if agreed:
        lines["agreed_fare"] = agreed
    if trip["status"] == "arrived" and trip["product"] == "ride" and "fare" not in lines:
        started, = (event for event in stack.operator.events(trip) if event["action"] == "start")
        waited_s = unix_time(started["at"]) - unix_time(trip["updated_at"])
        charged_s = waited_s - tariff["free_waiting_s"]
        if charged_s > 0:
            lines["waiting"] = pytest.approx(charged_s * tariff["waiting_per_minute"] / 60, abs=1.5)
    if trip.get("pricing") == "metered":
        meter = stack.operator.get(f"/v1/trips/{trip['id']}/receipt").expect(200)["meter"]
        if trip["status"] == "in_progress":
            stored = recording.bodies["rider", trip["rider_id"], f"/v1/trips/{trip['id']}/trail"]
            assert meter["distance_m"] == stored["properties"]["distance_m"] > 0
        by_metre = fractions.Fraction(tariff["per_km"] * meter["distance_m"], 1000)
        by_second = fractions.Fraction(tariff["per_minute"] * meter["duration_s"], 60)
        lines["distance"] = (2 * by_metre + 1) // 2
        lines["time"] = (2 * (by_metre + by_second) + 1) // 2 - lines["distance"]
        metered = lines["base"] + lines["distance"] + lines["time"]
        lines["minimum"] = max(0, tariff["minimum"] - metered)
    return {kind: amount for kind, amount in lines.items() if amount != 0}


def cancel_trip(stack, trip, fee):
    stack.rider(trip["rider_id"]).act(trip, "cancel").expect(200)
    assert receipt_of(stack.operator, trip) == ({"cancellation": fee} if fee else {})


def finish_trips(stack, recording):
    """Completes every open trip, but for the few that were recorded so as to be canceled."""
    fees, trips = recording.notes["cancellation_fees"], []
    for trip in recording.listed("trips"):
        if trip["id"] in fees:
            cancel_trip(stack, trip, fees[trip["id"]])
        elif trip["status"] not in ENDED:
            trips.append(trip)
    agreed = {trip["id"]: give_driver(stack, recording, trip)
              for trip in trips if not trip["driver_id"]}
    for name in {stack.operator.trip(trip)["driver_id"] for trip in trips}:
        follow_stops(stack, stack.driver(name=name))
    for trip in trips:
        eventually(lambda: "fare_pending" not in stack.operator.trip(trip), 45)
        ended, lines = stack.operator.trip(trip), receipt_of(stack.operator, trip)
        assert lines == lines_due(stack, recording, trip, agreed.get(trip["id"])), trip["rider_id"]
        assert (ended["status"], ended["fare"]) == (
            "completed", {**trip["fare"], "amount": sum(lines.values())})


def use_what_clients_kept(stack, recording):
    """Vouchers, a tracker's address, and an erasure that stopped part of the way."""
    notes, pickup = recording.notes, recording.listed("trips")[-1]["pickup"]
    for voucher in notes["unused_vouchers"]:
        rider = stack.rider(voucher["rider_id"])
        trip = rider.book(pickup, voucher=voucher["code"], dropoff=shifted(pickup, 9000))
        assert trip["discount"] == voucher["amount"]
        rider.act(trip, "cancel").expect(200)

    fix = {"_type": "location", **pickup, "tst": int(time.time())}
    Client(stack.url()).post(notes["tracker"]["path"], fix).expect(200)
    eventually(lambda: notes["tracker"]["driver_id"] in stack.operator.nearby_ids(pickup))

    person, pseudonym = notes["unfinished_erasure"]
    bought, = (each for each in recording.listed("orders") if each["buyer_id"] == person)
    stack.operator.post(f"/v1/people/{person}/erase").expect(200)
    assert read_order(stack.operator, bought)["buyer_id"] == pseudonym


def deliver_backlog(stack, recording, receiver):
    """A disabled webhook gets the events that waited for it, signed with the secret that it had."""
    hook, = (each for each in recording.body("/v1/webhooks")["webhooks"] if each["disabled"])
    secret = recording.notes["webhook_secrets"][hook["id"]]
    stack.operator.post(f"/v1/webhooks/{hook['id']}/redeliver", {}).expect(200)
    eventually(lambda: len(receiver.calls) >= hook["backlog"])
    calls = {call.event["id"]: call for call in receiver.calls}
    assert len(calls) == hook["backlog"]
    for failure in recording.body(f"/v1/webhooks/{hook['id']}/failures")["failures"]:
        assert failure["event_id"] in calls
    for event_id, call in calls.items():
        assert call.headers["webhook-signature"] == signature(
            secret, event_id, call.headers["webhook-timestamp"], call.text)
    stack.operator.delete(f"/v1/webhooks/{hook['id']}").expect(200)


def keep_low_raters_apart(stack, recording):
    """Ana gave Dan one star, and he gave her five."""
    pickup = recording.listed("trips")[-1]["pickup"]
    booking = stack.rider("ana").book(pickup, pickup_at=moment(86400))
    assert stack.driver(name="dan").act(booking, "claim").refusal == (404, "not_found")
    stack.driver().act(booking, "claim").expect(200)


def carry_on(stack, recording, stripe, vnpay, receiver):
    assert not receiver.calls, "migrating has announced something"
    repeat_keyed_calls(stack, recording)
    deliver_backlog(stack, recording, receiver)
    finish_payments(stack, recording, stripe, vnpay)
    finish_orders(stack, recording)
    finish_auctions(stack, recording)
    finish_trips(stack, recording)
    use_what_clients_kept(stack, recording)
    keep_low_raters_apart(stack, recording)


@pytest.fixture
def receiver(own_stack):
    with contextlib.closing(Receiver()) as server:
        yield server
        own_stack.sql("DELETE FROM trips.sinks")


@pytest.fixture
def stack(own_stack, fakes):
    """From its next start, it uses the fake providers and lets webhooks reach loopback."""
    own_stack.settings = {**PAGES, "webhook_networks": "127.0.0.1"}
    for fake in fakes.values():
        fake.call_back(own_stack.url())
        own_stack.settings.update(fake.settings())
    yield own_stack
    own_stack.settings = {}
    if own_stack.lives("market-svc"):
        own_stack.kill("market-svc")


@pytest.mark.parametrize("folder", RECORDINGS, ids=lambda folder: folder.name)
def test_all_that_a_release_stored_is_shown_as_it_was_and_carries_on(
        stack, stripe, vnpay, receiver, folder):
    recording = Recording(folder, {"stripe": stripe.url, "vnpay": vnpay.url,
                                   "receiver": receiver.url.removesuffix("/events")})
    for session in recording.notes["stripe_sessions"]:
        stripe.sessions[session["url"]] = {**session, "status": "open", "payment_status": "unpaid"}
    restore(stack, recording)
    assert empty_tables(stack) == []

    stack.up()  # runs `flagfall migrate`
    eventually(lambda: not stack.sql("""SELECT 1 FROM market.orders WHERE status = 'queued'
                                        UNION ALL SELECT 1 FROM market.outbox"""))
    changed = list(changed_replies(stack, recording))
    try:
        carry_on(stack, recording, stripe, vnpay, receiver)
    finally:
        assert not changed, "\n".join(changed)  # One changed reply hides no other fault.
    check = stack.flagfall("check")
    assert check.returncode == 0, check.stdout
