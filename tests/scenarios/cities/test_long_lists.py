"""geo-svc with very many cities and zones, and with queues that are long or full."""
import json
import re
import time

from harness.client import Client
from harness.people import shifted
from harness.rides import match_of, offered, set_online
from harness.waiting import eventually
from harness.wire import Wire, request
from harness.zones import put_zone
from suite.many_cities import loop_cpu_ms, store_cities, store_ranks

SETTINGS = {"round_ms": 100, "fresh_s": 600}


def queue(operator, path):
    return [driver["id"] for driver in operator.get(f"{path}/queue").expect(200)["drivers"]]


def report_in_turn(stack, drivers, point):
    with Wire(stack.url("geo-svc")) as wire:
        for driver in drivers:
            wire.send(request("POST", "/v1/locations", token=driver.token, body=point))
            assert wire.reply("POST", "/v1/locations").status == 200


def test_a_crowd_joins_in_order_up_to_the_limit_and_is_served_in_order(own_stack):
    stack, town = own_stack, own_stack.operator.new_town()
    path, drivers = put_zone(stack, town), [stack.driver() for _ in range(1100)]
    first_van, nearer_van = drivers[400], drivers[900]
    for van in (first_van, nearer_van):
        set_online(van, seats=7)
    with stack.database() as database:
        database.cursor().execute("SELECT pg_advisory_xact_lock(hashtext('geo.zones'))")
        report_in_turn(stack, drivers, shifted(town, 400))
    eventually(lambda: len(queue(stack.operator, path)) >= 1000)
    assert queue(stack.operator, path) == [driver.id for driver in drivers[:1000]]

    nearer_van.report(town)
    trip = stack.rider().book(town, seats=6)
    assert eventually(lambda: offered(stack, trip)) == [first_van.id]
    assert stack.sql("SELECT count(*) FROM geo.queue_entries") == [(1000,)]
    stack.operator.act(trip, "cancel").expect(200)


def test_an_order_goes_to_the_head_of_the_queue(own_stack):
    stack, town = own_stack, own_stack.operator.new_town()
    path, head, merchant = put_zone(stack, town), stack.driver(), stack.merchant()
    eventually(lambda: head.report(shifted(town, 400)) and queue(stack.operator, path))
    stack.driver(town)
    trip = stack.rider().book(town, product="delivery", order={
        "merchant_id": merchant.id, "items": [{"name": "Tea", "quantity": 1}]})
    merchant.confirm(trip)
    assert eventually(lambda: offered(stack, trip)) == [head.id]
    assert match_of(stack, head.take(trip))["reason"] == "queue"


def test_a_page_of_cities_costs_the_loop_little_more_than_it_costs_to_read(own_stack):
    """Each is every other's neighbour. The two costs are CPU time, which load does not change."""
    stack, pid = own_stack, own_stack.pid("geo-svc")
    with stack.database() as database, database:
        store_cities(database.cursor(), range(200), 16)
    stack.operator.new_town(name="a-town")  # replies once all are loaded

    def cost_ratio():
        before_ms = loop_cpu_ms(pid)
        with Wire(stack.url("geo-svc"), request("GET", "/v1/cities?limit=500", "Connection: close",
                                                token=stack.operator.token)) as wire:
            text = wire.rest().partition(b"\r\n\r\n")[2]
        loop_ms, before_s = loop_cpu_ms(pid) - before_ms, time.process_time()
        assert len(json.loads(text)["cities"][1]["neighbours"]) == 199
        return loop_ms / 1000 / (time.process_time() - before_s)

    assert min(cost_ratio() for _ in range(5)) < 5


def test_a_start_reads_cities_zones_and_queues_in_batches(own_stack):
    stack = own_stack
    with stack.database() as database, database:
        database.cursor().execute("DELETE FROM geo.cities WHERE id LIKE 'c%'")
        store_cities(database.cursor(), range(300), 0.1)
        for city in range(3):
            store_ranks(database.cursor(), city, 400)
    stack.sql("INSERT INTO geo.queue_entries VALUES ('c2', 'z399', 'waiting', now())")
    url, _ = stack.start_copy("geo-svc")
    calls = re.search(r'call_seconds_count{dependency="postgres"} (\d+)',
                      Client(url).get("/metrics").text)
    assert int(calls[1]) < 200
    there = stack.operator.via(url)
    for city in range(3):
        assert len(there.get(f"/v1/cities/c{city}/zones").expect(200)["zones"]) == 400
    assert eventually(lambda: queue(there, "/v1/cities/c2/zones/z399")) == ["waiting"]
    stack.stop_copies()
