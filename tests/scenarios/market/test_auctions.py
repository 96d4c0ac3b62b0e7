"""Auctions: bids, the close, the winner's order, and the stream."""
import collections
import concurrent.futures
import csv
import decimal
import functools
import itertools

import pytest

from harness.market import (await_close, bid, close, moment, new_auction, new_sale, order,
                            pay_by_hand, read_auction)
from harness.people import Merchant, Operator
from harness.rides import unix_time
from harness.waiting import at_once, eventually


def orders_of(rider):
    return rider.get("/v1/orders").expect(200)["orders"]


def test_the_highest_bid_wins_and_gets_an_order(stack):
    merchant, one, other = stack.merchant(), stack.rider(), stack.rider()
    auction = new_auction(merchant, reserve=115)
    assert bid(one, auction, 99).refusal == (409, "bid_too_low")
    first = bid(one, auction, 100, key="k").expect(201)
    assert bid(other, auction, 109).refusal == (409, "bid_too_low")
    shown = read_auction(other, auction)
    assert (shown["price"], shown["minimum_bid"], shown["reserve_met"]) == (100, 110, False)
    assert "reserve" not in shown and "reserve" not in read_auction(stack.merchant(), auction)
    bid(other, auction, 120).expect(201)
    history = one.get(f"/v1/auctions/{auction['id']}/bids").expect(200)["bids"]
    assert [each.get("bidder_id") for each in history] == [None, one.id]

    closed = close(stack, auction)
    assert (closed["winner_id"], closed["price"]) == (other.id, 120)
    assert bid(one, auction, 500).refusal == (409, "auction_closed")
    assert bid(one, auction, 100, key="k").expect(201) == first
    won, = orders_of(other)
    booking, = pay_by_hand(stack, won)["passes"]
    assert merchant.post("/v1/check-ins", {"code": booking["code"]}).expect(200)["quantity"] == 1


def test_only_those_in_the_deal_learn_who_won(stack):
    seller, winner = stack.merchant(), stack.rider()
    auction = new_auction(seller)
    bid(winner, auction, 100).expect(201)
    close(stack, auction)

    def shown_to(person):
        listed = person.get("/v1/auctions", status="closed", limit=499).expect(200)["auctions"]
        return {lot["winner_id"] for lot in [read_auction(person, auction), *listed]
                if lot["id"] == auction["id"]}

    for person in (winner, seller, stack.operator):
        assert shown_to(person) == {winner.id}
    for person in (stack.rider(), stack.merchant(), stack.rider(seller.id)):
        assert shown_to(person) == {"someone"}


def test_of_equal_bids_at_once_one_is_taken(stack):
    auction, riders = new_auction(stack.operator), [stack.rider() for _ in range(40)]
    replies = at_once([functools.partial(bid, rider, auction, 200) for rider in riders])
    assert collections.Counter(reply.status for reply in replies) == {201: 1, 409: 39}
    winner, = (reply.json["bidder_id"] for reply in replies if reply.status == 201)
    assert close(stack, auction)["winner_id"] == winner


def test_a_lapsed_order_goes_to_the_next_bidder_above_the_reserve(stack):
    auction = new_auction(stack.operator, reserve=120, hold_s=2)
    low, second, top = (stack.rider() for _ in range(3))
    for rider, amount in ((low, 100), (top, 110), (second, 120), (top, 140)):
        bid(rider, auction, amount).expect(201)
    close(stack, auction)
    offered, = eventually(lambda: orders_of(second))
    assert offered["amount"] == 120 and orders_of(top)[0]["status"] == "expired"
    eventually(lambda: read_auction(low, auction)["winner_id"] is None)
    assert orders_of(low) == []


def test_a_late_bid_puts_the_end_off(stack):
    auction, rider = new_auction(stack.operator, closes_at=moment(30), extend_s=60), stack.rider()
    taken = bid(rider, auction, 100).expect(201)
    assert unix_time(read_auction(rider, auction)["closes_at"]) == unix_time(taken["at"]) + 60


def test_no_bid_is_lost_or_taken_across_the_close(stack):
    auction = new_auction(stack.operator, increment=1, closes_at=moment(2))
    amounts = itertools.count(100)

    def bid_to_the_end():
        taken = []
        while (reply := bid(stack.rider(), auction, next(amounts))).refusal[1] != "auction_closed":
            taken += [reply.json] if reply.status == 201 else []
        return taken

    taken = sorted(sum(at_once([bid_to_the_end] * 6), []), key=lambda each: each["number"])
    closed = await_close(stack, auction)
    assert [each["number"] for each in taken] == list(range(1, closed["bid_count"] + 1))
    assert not taken or closed["winner_id"] == taken[-1]["bidder_id"]
    assert all(each["at"] <= closed["closes_at"] for each in taken)


def test_the_start_moves_until_there_are_bids(stack):
    merchant, rider = stack.merchant(), stack.rider()
    auction = new_auction(merchant, opens_at=moment(300))
    path = f"/v1/auctions/{auction['id']}"
    assert auction["status"] == "scheduled" and bid(rider, auction, 100).refusal[1] == "not_open"
    stack.operator.patch(path, {"opens_at": moment(0.5)}).expect(200)
    eventually(lambda: read_auction(rider, auction)["status"] == "open")
    bid(rider, auction, 100).expect(201)
    assert stack.operator.patch(path, {"opens_at": moment(300)}).refusal == (409, "wrong_status")
    stack.merchant().post(f"{path}/cancel").expect(404)
    assert merchant.post(f"{path}/cancel").refusal == (409, "wrong_status")
    assert stack.operator.post(f"{path}/cancel").expect(200)["status"] == "canceled"
    assert bid(rider, auction, 200).refusal == (409, "auction_closed")


def test_watchers_follow_the_price_and_the_outbid_are_told(stack):
    auction, one, other = new_auction(stack.operator, reserve=190), stack.rider(), stack.rider()
    path = f"/v1/auctions/{auction['id']}/stream"
    bid(one, auction, 100).expect(201)
    with one.stream(path) as beaten, other.stream(path) as leading:
        assert next(iter(beaten)).data["price"] == 100
        for amount in range(110, 200, 10):
            bid(other, auction, amount).expect(201)
        close(stack, auction)
        events = list(beaten)
        assert [event.data["number"] for event in events if event.name == "outbid"] == [1]
        assert events[-1].data["winner_id"] == "someone"
        events_led = list(leading)
        assert {event.name for event in events_led} == {"auction"}
        assert events_led[-1].data["winner_id"] == other.id
    one.call("GET", path, headers={"Last-Event-ID": events[-1].id}).expect(204)
    with one.stream(path) as late:
        assert [event.name for event in late] == ["outbid", "auction"]


def cents(text):
    return int(decimal.Decimal(text) * 100)


def test_ebays_bids_come_out_as_a_naive_auctioneer_has_them(stack, data):
    lots = collections.defaultdict(list)
    with open(data / "auctions/ebay_bids.csv") as file:
        for row in csv.DictReader(file):
            lots[row["auctionid"]].append(row)
    direct = stack.url("market-svc")

    def replay(rows):
        least, best = cents(rows[0]["openbid"]), (None, cents(rows[0]["openbid"]))
        auction = new_auction(stack.operator, opening_price=least, increment=50)
        for row in sorted(rows, key=lambda row: float(row["bidtime"])):
            bidder = stack.rider(f"{row['bidder']}@{row['auctionid']}").via(direct)
            amount = cents(row["bid"])
            is_taken = amount >= least and bidder.id != best[0]
            assert bid(bidder, auction, amount).status == (201 if is_taken else 409)
            if is_taken:
                least, best = amount + 50, (bidder.id, amount)
        closed = close(stack, auction)
        return (closed["winner_id"], closed["price"]) == best

    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        assert list(pool.map(replay, lots.values())) == [True] * 418


def test_a_merchant_with_the_leaders_id_is_not_told_of_their_bids(stack):
    auction, leader = new_auction(stack.operator), stack.rider()
    bid(leader, auction, 100).expect(201)
    namesake, seen = stack.person(Merchant, leader.id), read_auction(leader, auction)["version"]
    with namesake.stream(f"/v1/auctions/{auction['id']}/stream", seen) as stream:
        bid(stack.rider(), auction, 110).expect(201)
        assert next(iter(stream)).name == "auction"


def test_the_highest_bidder_is_told_that_they_lead(stack):
    auction, rider = new_auction(stack.operator, reserve=120), stack.rider()
    bid(rider, auction, 100).expect(201)
    bid(rider, auction, 120).expect(201)
    for amount in 120, 500:
        assert bid(rider, auction, amount, key=str(amount)).refusal == (409, "already_leading")
    bid(stack.rider(), auction, 130).expect(201)
    replies = at_once([functools.partial(bid, rider, auction, 200 + 10 * tap) for tap in range(5)])
    assert sorted(reply.status for reply in replies) == [201] + [409] * 4


def test_nobody_is_on_both_sides_of_an_auction(stack):
    merchant, rider = stack.merchant(), stack.rider()
    auction = new_auction(merchant)
    assert bid(stack.rider(merchant.id), auction, 100).refusal == (403, "own_deal")
    bid(rider, auction, 100).expect(201)
    early_end = stack.person(Operator, rider.id).patch(f"/v1/auctions/{auction['id']}",
                                                       {"closes_at": moment(0)})
    assert early_end.refusal == (403, "own_deal")


def suspend(stack, person):
    stack.operator.put(f"/v1/suspensions/{person.id}", {}).expect(200)


def test_a_suspended_merchant_sells_nothing(stack):
    merchant, rider = stack.merchant(), stack.rider()
    running, won = new_auction(merchant), new_auction(merchant)
    for auction in running, won:
        bid(rider, auction, 100).expect(201)
    close(stack, won)
    suspend(stack, merchant)
    assert bid(stack.rider(), running, 200).refusal == (409, "merchant_suspended")
    stack.operator.patch(f"/v1/auctions/{running['id']}", {"closes_at": moment(0)}).expect(200)
    eventually(lambda: read_auction(stack.operator, running)["status"] == "canceled")
    held, = orders_of(rider)
    assert rider.post("/v1/payments", {"order_id": held["id"]}).refusal \
        == (409, "merchant_suspended")


def test_a_suspended_bidder_is_passed_over(stack):
    auction, second, top = new_auction(stack.operator), stack.rider(), stack.rider()
    bid(second, auction, 100).expect(201)
    bid(top, auction, 200).expect(201)
    suspend(stack, top)
    closed = close(stack, auction)
    assert (closed["winner_id"], closed["price"]) == (second.id, 100)


def test_a_suspended_leaders_bid_blocks_nobody_and_stays_void(stack):
    auction, first, top, late = new_auction(stack.operator), *[stack.rider() for _ in range(3)]
    bid(first, auction, 100).expect(201)
    bid(top, auction, 5000).expect(201)
    suspend(stack, top)
    bid(late, auction, 110).expect(201)
    suspend(stack, late)
    eventually(lambda: read_auction(first, auction)["minimum_bid"] == 110)
    stack.operator.delete(f"/v1/suspensions/{top.id}")
    bids = first.get(f"/v1/auctions/{auction['id']}/bids").expect(200)["bids"]
    assert [each.get("is_void") for each in bids] == [True, True, None]
    closed = close(stack, auction)
    assert (closed["winner_id"], closed["price"]) == (first.id, 100)
    checked = stack.flagfall("check")
    assert checked.returncode == 0, checked.stdout


def test_an_operator_does_not_bid_on_a_lot_that_they_listed(stack):
    lister = stack.person(Operator)
    assert bid(stack.rider(lister.id), new_auction(lister), 100).refusal == (403, "own_deal")


@pytest.mark.parametrize("kind", ["sales", "auctions"])
def test_if_match_fails_after_an_edit_but_not_after_a_buyer(stack, kind):
    item = new_sale(stack) if kind == "sales" else new_auction(stack.operator)
    path = f"/v1/{kind}/{item['id']}"

    def edit(tag):
        return stack.operator.patch(path, {"title": "Other"}, headers={"If-Match": tag})

    read = stack.operator.get(path).headers["ETag"]
    (order(stack.rider(), item) if kind == "sales" else bid(stack.rider(), item, 100)).expect(201)
    edited = edit(read)
    assert edited.status == 200
    for tag in read, "nonsense", f'"{10**30}"':
        assert edit(tag).refusal == (412, "precondition_failed")
    for tag in edited.headers["ETag"], "*":
        edit(tag).expect(200)


@pytest.mark.parametrize("path, terms", [
    ("/v1/sales", {"stock": 1, "price": 1}),
    ("/v1/auctions", {"opening_price": 1, "increment": 1, "closes_at": "2100-01-01T00:00:00Z"})])
def test_a_double_tap_lists_one_thing(stack, path, terms):
    seller, body = stack.person(Operator), {"title": "Twice", "currency": "USD", **terms}
    first, second = at_once([functools.partial(seller.post, path, body, key=key) for key in "ab"])
    assert first.expect(201) == second.expect(201)
    stack.sql("UPDATE market.idempotency_keys SET created_at = now() - interval '3 s' "
              "WHERE caller = %s", f"operator {seller.id}")
    assert seller.post(path, body, key="c").expect(201)["id"] != first.json["id"]
