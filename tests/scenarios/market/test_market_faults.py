"""Sales and auctions while a daemon or Redis fails, and across two copies of market-svc."""
import functools
import re
import time

import pytest

from harness.client import Client
from harness.locks import holding_auction, holding_sale
from harness.market import (await_close, await_order, bid, close, moment, new_auction, new_sale,
                            order, pay_by_hand, read_auction, remaining)
from harness.rides import ride_in, unix_time
from harness.waiting import at_once, eventually

SETTINGS = {"round_ms": 100}

QUEUE_ORDERS = """
    INSERT INTO market.orders (id, sale_id, created_at, amount, voucher_amount, voucher_days,
                               quantity, version, status, buyer_id, ticket_type, currency)
    SELECT flagfall.new_id(), %s, now(), 0, 300, 1, 1000, 1, 'queued', n, 'standard', 'USD'
    FROM generate_series(1, 3) AS n"""


@pytest.fixture
def stack(faulty_stack):
    return faulty_stack


def await_passing(timestamp):
    eventually(lambda: time.time() > unix_time(timestamp))


def cache_reads(stack, level):
    metrics = Client(stack.url("market-svc")).send("GET", "/metrics").getresponse().read().decode()
    return int(re.search(f'flagfall_cache_reads_total{{level="{level}"}} (\\d+)', metrics)[1])


def test_an_order_cut_short_is_settled_by_its_retry(stack):
    sale, buyer = new_sale(stack, per_buyer_limit=5), stack.rider()
    with holding_sale(stack, sale) as queue:
        cut_short = queue(lambda: order(buyer, sale, key="k"))
        stack.kill("market-svc")
        assert cut_short.result().refusal == (503, "outcome_unknown")
    stack.up()
    held = order(buyer, sale, key="k").expect(201)
    assert buyer.get("/v1/orders").expect(200)["orders"] == [held]
    assert remaining(stack.operator, sale) == 9


def test_a_bid_cut_short_is_settled_by_its_retry(stack):
    auction, bidder = new_auction(stack.operator), stack.rider()
    with holding_auction(stack, auction) as queue:
        cut_short = queue(lambda: bid(bidder, auction, 100, key="k"))
        stack.kill("market-svc")
        assert cut_short.result().refusal == (503, "outcome_unknown")
    stack.up()
    assert bid(bidder, auction, 100, key="k").expect(201)["number"] == 1
    assert close(stack, auction)["bid_count"] == 1


def test_queued_orders_outlive_the_daemon(stack):
    sale, buyer = new_sale(stack, stock=1), stack.rider()
    with holding_sale(stack, sale) as queue:
        queue(lambda: order(buyer, sale, key="k", queued=True))
        stack.kill("market-svc")
    statuses = functools.partial(stack.sql, "SELECT status FROM market.orders WHERE sale_id = %s")
    assert eventually(lambda: statuses(sale["id"])) == [("queued",)]
    stack.up()
    assert order(stack.rider(), sale).refusal == (409, "sold_out")
    queued = order(buyer, sale, key="k", queued=True).expect(202)
    assert await_order(buyer, queued, "held", "refused")["status"] == "held"


def test_deadlines_that_pass_while_it_is_down_are_kept(stack):
    buyer, bidder = stack.rider(), stack.rider()
    sale, auction = new_sale(stack, stock=1, hold_s=2), new_auction(stack.operator)
    bid(bidder, auction, 100).expect(201)
    held = order(buyer, sale).expect(201)
    stack.operator.patch(f"/v1/auctions/{auction['id']}",
                         {"closes_at": held["expires_at"]}).expect(200)
    stack.kill("market-svc")
    await_passing(held["expires_at"])
    stack.up()
    assert bid(buyer, auction, 500).refusal == (409, "auction_closed")
    assert await_close(stack, auction)["winner_id"] == bidder.id
    await_order(buyer, held, "expired")
    assert remaining(stack.operator, sale) == 1


def test_a_voucher_paid_while_trip_svc_is_down_arrives(stack, town):
    rider = stack.rider()
    held = order(rider, new_sale(stack, voucher_amount=300)).expect(201)
    stack.kill("trip-svc")
    voucher, = pay_by_hand(stack, held)["passes"]
    stack.kill("market-svc")
    stack.up()
    ride = rider.ride(town, voucher=voucher["code"])
    assert eventually(lambda: rider.post("/v1/ride-requests", ride).json.get("discount")) == 300


@pytest.mark.parametrize("harm", [lambda stack: stack.redis().flushall(),
                                  lambda stack: stack.kill("redis")], ids=["emptied", "down"])
def test_sales_and_auctions_need_nothing_of_redis(stack, harm):
    sale, auction, first = new_sale(stack, stock=4), new_auction(stack.operator), stack.rider()
    held = order(first, sale, key="k").expect(201)
    bid(first, auction, 100).expect(201)
    harm(stack)
    replies = at_once([functools.partial(order, stack.rider(), sale) for _ in range(12)])
    assert sorted(reply.status for reply in replies) == [201] * 3 + [409] * 9
    assert order(first, sale, key="k").expect(201) == held
    assert bid(stack.rider(), auction, 100).refusal == (409, "bid_too_low")
    fetched = cache_reads(stack, "postgres")
    # The process may still hold the page that the case before this one read.
    eventually(lambda: first.get("/v1/sales", limit=1).expect(200)["sales"][0]["id"] == sale["id"])
    assert cache_reads(stack, "postgres") == fetched + 1
    assert remaining(first, sale) == 0 and close(stack, auction)["winner_id"] == first.id


def test_stock_returned_through_one_copy_can_be_had_at_once_through_another(stack):
    url, _ = stack.start_copy("market-svc")
    sale, buyer = new_sale(stack, stock=1), stack.rider()
    for _ in range(3):
        held = order(buyer.via(url), sale).expect(201)
        buyer.post(f"/v1/orders/{held['id']}/cancel").expect(200)
    eventually(lambda: remaining(buyer.via(url), sale) == 1)


def test_a_stream_on_one_copy_follows_bids_on_another(stack):
    url, _ = stack.start_copy("market-svc")
    auction, one, other = new_auction(stack.operator), stack.rider().via(url), stack.rider()
    bid(one, auction, 100).expect(201)
    with one.stream(f"/v1/auctions/{auction['id']}/stream") as stream:
        next(iter(stream))
        bid(other, auction, 150).expect(201)
        assert stream.until(lambda event: event.name == "outbid").data["price"] == 150
        eventually(lambda: read_auction(one, auction)["price"] == 150)
        close(stack, auction)
        assert list(stream)[-1].data["winner_id"] == "someone"


def test_a_crowd_of_reads_after_expiry_makes_one_query(stack):
    sale, rider = new_sale(stack), stack.rider().via(stack.url("market-svc"))
    await_passing(moment(1))  # by when the process's copy is stale, and Redis has been sent its own
    eventually(lambda: not stack.redis().exists(f"market:cache:/v1/sales/{sale['id']}"))
    fetched, shared = cache_reads(stack, "postgres"), cache_reads(stack, "process")
    with stack.database() as database:
        database.cursor().execute("LOCK market.ticket_types")
        crowd = [rider.send("GET", f"/v1/sales/{sale['id']}") for _ in range(40)]
        eventually(lambda: cache_reads(stack, "process") == shared + 39)
    assert [each.getresponse().status for each in crowd] == [200] * 40
    assert cache_reads(stack, "postgres") == fetched + 1


def test_a_sale_stuck_on_its_lock_harms_no_ride_and_no_other_sale(stack, town):
    stuck, other = new_sale(stack), new_sale(stack)
    path = f"/v1/sales/{stuck['id']}/orders"
    with holding_sale(stack, stuck) as queue:
        queue(lambda: order(stack.rider(), stuck))
        crowd = [stack.rider().send("POST", path, {}) for _ in range(50)]
        order(stack.rider(), other).expect(201)
        _, driver, trip = ride_in(stack, town, "in_progress")
        driver.act(trip, "complete").expect(200)
        (waiting,), = stack.sql("SELECT count(*) FROM pg_locks WHERE NOT granted")
        assert waiting <= 1
    assert {each.getresponse().status for each in crowd} <= {201, 409, 503}


def test_a_refusal_that_is_forgotten_during_its_cancellation_is_not_found(stack):
    sale, buyer = new_sale(stack, stock=0), stack.rider()
    refused = await_order(buyer, order(buyer, sale, queued=True).expect(202), "refused")
    with holding_sale(stack, sale) as queue:
        cancel = queue(lambda: buyer.post(f"/v1/orders/{refused['id']}/cancel"))
        stack.sql("DELETE FROM market.orders WHERE id = %s", refused["id"])
    cancel.result().expect(404)


def test_one_turn_of_the_queue_issues_a_bounded_number_of_vouchers(stack):
    sale = new_sale(stack, stock=3000, price=0, voucher_amount=300, per_buyer_limit=1000)
    with stack.database() as database, database.cursor() as cursor:
        cursor.execute(QUEUE_ORDERS, [sale["id"]])
        cursor.execute("SELECT market.queued_orders_decide(sale) FROM market.sales AS sale "
                       "WHERE id = %s", [sale["id"]])
        assert cursor.fetchall() == [(2,)]


def test_the_timer_reads_no_auction_that_is_not_due(stack):
    for in_s in range(600, 620):
        new_auction(stack.operator, closes_at=moment(in_s))
    with stack.database() as database, database.cursor() as cursor:
        cursor.execute("""
            SET enable_seqscan = off; SET enable_bitmapscan = off;
            SELECT market.auction_deadline_apply('{}');
            SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables
            WHERE relid = 'market.auctions'::regclass""")
        assert cursor.fetchone()[0] < 10
