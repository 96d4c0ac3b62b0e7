"""The metrics say what happened, once, and docs/monitoring.md lists them."""
import collections
import hmac
import json
import math
import re
import time

from harness.client import Client
from harness.contract import ROOT
from harness.links import link_of
from harness.locks import holding_trip, in_order
from harness.market import new_sale, order
from harness.rides import assign, idle_driver, offered, ride_in, set_online
from harness.stack import DAEMONS
from harness.waiting import eventually

SETTINGS = {"round_ms": 100, "stripe_key": "unused", "stripe_webhook_secret": "w" * 32,
            "stripe_url": "http://127.0.0.1:9", "payment_return_url": "https://shop.test/"}


def scrape(stack, daemon="trip-svc"):
    text = Client(stack.url(daemon)).get("/metrics").text
    samples = re.findall(r"^(?:flagfall_)?(\w.*) (\S+)$", text, re.MULTILINE)
    return {name: float(value) for name, value in samples}


def outcomes(stack):
    """Such as {"trip completed": 1, "offer declined": 2, "offers_made_total": 3}."""
    counts = collections.Counter()
    for name, value in scrape(stack).items():
        if found := re.fullmatch(r'(trip|offer)(?:_steps|s_closed)_total{outcome="(\w+)"}', name):
            counts[" ".join(found.groups())] = value
        elif found := re.fullmatch(r"(offers_made)_total|time_to_(\w+)_seconds_count", name):
            counts[found[1] or found[2]] = value
    return counts


def report_an_unknown_payment(stack):
    body = json.dumps({"type": "checkout.session.completed",
                       "data": {"object": {"payment_status": "paid", "client_reference_id": "x"}}})
    now = int(time.time())
    secret = SETTINGS["stripe_webhook_secret"]
    mac = hmac.digest(secret.encode(), f"{now}.{body}".encode(), "sha256")
    Client(stack.url()).post("/v1/payments/stripe/webhook", body.encode(),
                             headers={"Stripe-Signature": f"t={now},v1={mac.hex()}"}).expect(204)


def test_what_alerts_need_is_there_before_it_happens(own_stack):
    counts = outcomes(own_stack)
    statuses = {status for status, in own_stack.sql("SELECT to_status FROM trips.rules")}
    assert {f"trip {status}" for status in statuses - {"searching"}} <= counts.keys()
    assert {"offer expired", "offers_made", "match", "first_offer"} <= counts.keys()
    failures = 'requests_total{method="POST",route="/v1/locations",outcome="internal_error"}'
    assert scrape(own_stack, "geo-svc")[failures] == 0


def test_the_manual_lists_just_the_metrics_that_exist(own_stack):
    link_of(own_stack, own_stack.driver(own_stack.operator.new_town())).socket.close()
    eventually(lambda: scrape(own_stack, "geo-svc")["links"] == 0)
    order(own_stack.rider(), new_sale(own_stack)).expect(201)
    report_an_unknown_payment(own_stack)
    served = "".join(Client(own_stack.url(daemon)).get("/metrics").text for daemon in DAEMONS)
    manual = (ROOT / "docs/monitoring.md").read_text()
    assert set(re.findall(r"^# TYPE (\w+) (\w+)", served, re.MULTILINE)) == set(
        re.findall(r"^\| `(\w+)` \| (counter|gauge|histogram) \|", manual, re.MULTILINE))


def test_a_ride_counts_once_though_every_call_is_repeated(own_stack):
    town, before = own_stack.operator.new_town(), outcomes(own_stack)
    rider, first = own_stack.rider(), own_stack.driver(town)

    def twice(person, path, body=None):
        return [person.post(path, body, key=path).json for _ in range(2)][1]

    trip = twice(rider, "/v1/ride-requests", rider.ride(town))
    twice(first, f"/v1/offers/{first.await_offer(trip)['id']}/decline")
    for steps in (["cancel"], ["arrive", "start", "complete"]):
        driver = own_stack.driver(town)
        twice(driver, f"/v1/offers/{driver.await_offer(trip)['id']}/accept")
        for step in steps:
            twice(driver, f"/v1/trips/{trip['id']}/{step}")
    rider.act(trip, "cancel").expect(409)

    assert outcomes(own_stack) - before == {
        "trip requested": 1, "trip accepted": 2, "trip reopened": 1, "trip arrived": 1,
        "trip in_progress": 1, "trip completed": 1, "offers_made": 3, "offer declined": 1,
        "offer accepted": 2, "first_offer": 1, "match": 1}


def test_offers_count_as_withdrawn_however_they_are(own_stack):
    town, before = own_stack.operator.new_town(mode="grab"), outcomes(own_stack)
    drivers = [own_stack.driver(town) for _ in range(3)]
    rider = own_stack.rider()
    trip = rider.book(town)
    for driver in drivers:
        driver.await_offer(trip)
    set_online(drivers[0], False)
    own_stack.operator.put(f"/v1/suspensions/{drivers[1].id}", {}).expect(200)
    rider.act(trip, "cancel").expect(200)
    assert outcomes(own_stack) - before == {
        "trip requested": 1, "trip canceled": 1, "offers_made": 3, "offer withdrawn": 3,
        "first_offer": 1}


def test_what_timers_do_counts_too(own_stack):
    town, before = own_stack.operator.new_town(offer_s=1), outcomes(own_stack)
    own_stack.driver(town)
    ignored = own_stack.rider().book(town)
    deserted = own_stack.rider().book(own_stack.operator.new_town(silence_s=1))
    assign(own_stack, deserted, idle_driver(own_stack)).expect(200)
    own_stack.operator.await_status(deserted, "searching")
    eventually(lambda: offered(own_stack, ignored))
    own_stack.sql("UPDATE trips.trips SET deadline_at = now() WHERE id IN %s",
                  (ignored["id"], deserted["id"]))
    expected = {"trip requested": 2, "trip expired": 2, "offers_made": 1, "offer expired": 1,
                "first_offer": 1, "trip accepted": 1, "match": 1, "trip reopened": 1}
    eventually(lambda: outcomes(own_stack) - before == expected)


def test_gauges_show_a_backlog_and_a_stalled_loop(own_stack):
    town = own_stack.operator.new_town()
    own_stack.rider().book(town)
    trip = own_stack.rider().book(town)
    lag_s = scrape(own_stack, "geo-svc")["loop_lag_seconds_sum"]
    with own_stack.frozen("geo-svc"):
        assign(own_stack, trip, idle_driver(own_stack))
        gauges = eventually(lambda: (now := scrape(own_stack))["outbox_lag_seconds"] > 1
                            and now["outbox_backlog"] >= 2 and now)
    assert gauges["trips_waiting"] == gauges["drivers_on_trips"] == 1
    eventually(lambda: scrape(own_stack, "geo-svc")["loop_lag_seconds_sum"] > lag_s + 0.8)


def test_a_count_that_cannot_be_taken_is_not_left_standing(own_stack):
    eventually(lambda: scrape(own_stack, "geo-svc")["drivers_reporting"] >= 0)
    own_stack.kill("redis")
    eventually(lambda: math.isnan(scrape(own_stack, "geo-svc")["drivers_reporting"]))
    assert scrape(own_stack, "geo-svc")["ready"] == 0


def test_the_census_reads_no_finished_trip(own_stack):
    """With the daemons' planner settings, and in a transaction that is never committed."""
    with own_stack.database() as database, database.cursor() as cursor:
        cursor.execute("""
            SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off;
            SET enable_bitmapscan = off; SET jit = off; SELECT trips.census('{}');
            INSERT INTO trips.trips (id, status, version, rider_id, city, ride, dispatch,
                                     created_at, status_since, billing, fare, currency, fare_lines)
            SELECT gen_random_uuid(), 'completed', 5, n, 'old', '{}', '{}', now(), now(),
                   '{}', 0, 'USD', '{}'
            FROM generate_series(1, 20000) AS n""")
        cursor.execute("EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) SELECT trips.census('{}')")
        plan = cursor.fetchone()[0][0]["Plan"]
    assert plan["Shared Hit Blocks"] + plan["Shared Read Blocks"] < 60


def test_a_step_that_leaves_its_batch_is_counted(own_stack):
    _, driver, trip = ride_in(own_stack, own_stack.operator.new_town(), "accepted")
    before = scrape(own_stack)["trip_steps_unbatched_total"]
    in_order(holding_trip(own_stack, trip), lambda: driver.act(trip, "arrive").expect(200))
    assert scrape(own_stack)["trip_steps_unbatched_total"] == before + 1
