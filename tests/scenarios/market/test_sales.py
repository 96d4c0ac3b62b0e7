"""Flash sales: stock, holds, the queue, bookings and vouchers."""
import collections
import functools

import pytest

from harness.market import (await_order, moment, new_sale, order, pay_by_hand, read_order,
                            remaining)
from harness.rides import assign, idle_driver
from harness.waiting import at_once, eventually


def outcomes(replies):
    return collections.Counter(reply.json.get("code", reply.status) for reply in replies)


def test_an_order_holds_stock_until_it_is_canceled(stack):
    sale, buyer = new_sale(stack, per_buyer_limit=3), stack.rider()
    assert (sale["stock"], sale["remaining"], remaining(buyer, sale)) == (10, 10, 10)
    buyer.get(f"/v1/sales/{sale['id']}?").expect(200)
    held = order(buyer, sale, quantity=3).expect(201)
    assert buyer.get(f"/v1/sales/{sale['id']}?").json["remaining"] == 7
    assert (held["status"], held["amount"], remaining(buyer, sale)) == ("held", 1500, 7)
    assert read_order(buyer, held) == held
    assert order(buyer, sale).refusal == (409, "buyer_limit")
    stack.rider().get(f"/v1/orders/{held['id']}").expect(404)
    stack.rider().post(f"/v1/orders/{held['id']}/cancel").expect(404)

    cancel = functools.partial(buyer.post, f"/v1/orders/{held['id']}/cancel")
    assert outcomes(at_once([cancel] * 5)) == {200: 1, "wrong_status": 4}
    assert remaining(buyer, sale) == remaining(stack.operator, sale) == 10
    assert order(buyer, sale, quantity=3).expect(201)["id"] != held["id"]
    assert [each["status"] for each in buyer.get("/v1/orders").json["orders"]] == [
        "held", "canceled"]


def test_200_buyers_with_retries_get_exactly_10(stack):
    sale, buyers = new_sale(stack), [stack.rider() for _ in range(200)]
    tries = [functools.partial(order, buyer, sale, key="k") for buyer in buyers]
    first = at_once(tries + tries[:50])
    assert outcomes(first[:200]) == {201: 10, "sold_out": 190}
    again = at_once(tries)
    assert [reply.json.get("id") for reply in again + again[:50]] == [
        reply.json.get("id") for reply in first]
    assert order(stack.rider(), sale).refusal == (409, "sold_out")
    assert len(stack.operator.get("/v1/orders", sale_id=sale["id"]).json["orders"]) == 10


def test_one_buyer_cannot_pass_the_limit_by_haste(stack):
    sale, buyer = new_sale(stack, per_buyer_limit=5), stack.rider()
    replies = at_once([functools.partial(order, buyer, sale, quantity=2)] * 20)
    assert outcomes(replies) == {201: 2, "buyer_limit": 18}


def test_a_key_is_for_one_request_even_across_sales(stack):
    sales, buyer = [new_sale(stack) for _ in range(6)], stack.rider()
    replies = at_once([functools.partial(order, buyer, sale, key="k") for sale in sales])
    assert outcomes(replies) == {201: 1, "idempotency_mismatch": 5}


def test_a_lapsed_hold_comes_back_once(stack):
    sale, buyer = new_sale(stack, stock=2, hold_s=1), stack.rider()
    held = order(buyer, sale).expect(201)
    kept = pay_by_hand(stack, order(stack.rider(), new_sale(stack)).expect(201))
    await_order(buyer, held, "expired")
    eventually(lambda: remaining(buyer, sale) == 2)
    assert buyer.post(f"/v1/orders/{held['id']}/cancel").refusal == (409, "wrong_status")
    assert remaining(stack.operator, sale) == 2 and kept["status"] == "paid"


def test_the_window_binds_all_but_a_winners_retry(stack):
    sale, buyer = new_sale(stack, opens_at=moment(600)), stack.rider()
    edit = functools.partial(stack.operator.patch, f"/v1/sales/{sale['id']}")
    assert order(buyer, sale).refusal == (409, "not_open")
    edit({"opens_at": moment(-10)}).expect(200)
    won = order(buyer, sale, key="k").expect(201)
    edit({"closes_at": moment(-1)}).expect(200)
    assert order(stack.rider(), sale).refusal == (409, "sale_closed")
    assert order(buyer, sale, key="k").expect(201) == won
    assert edit({"closes_at": None, "title": None}).expect(200)["title"] == "Shuttle"
    order(stack.rider(), sale).expect(201)


def test_ticket_types_have_their_own_stock_and_price(stack):
    sale = new_sale(stack, per_buyer_limit=4, ticket_types=[
        {"id": "seat", "stock": 3, "price": 500}, {"id": "vip", "stock": 1, "price": 900}])
    buyer, path = stack.rider(), f"/v1/sales/{sale['id']}"
    assert order(buyer, sale).refusal == (422, "unknown_ticket_type")
    assert order(buyer, sale, ticket_type="vip").expect(201)["amount"] == 900
    assert order(buyer, sale, ticket_type="vip").refusal == (409, "sold_out")
    assert order(buyer, sale, ticket_type="seat", quantity=2).expect(201)["amount"] == 1000

    stack.operator.patch(path, {"stock": 9}).expect(422)
    shrunk = stack.operator.patch(path, {"ticket_types": [{"id": "seat", "stock": 1, "price": 1}]})
    assert shrunk.refusal == (409, "stock_taken")
    stack.operator.patch(path, {"ticket_types": [{"id": "vip", "stock": 2, "price": 1}]})
    assert order(buyer, sale, ticket_type="vip").expect(201)["amount"] == 1


@pytest.mark.parametrize("terms, field", [
    ({"stock": None}, "stock"), ({"price": -1}, "price"), ({"currency": "usd"}, "currency"),
    ({"opens_at": "2030-01-01T00:00:00"}, "opens_at"),
    ({"opens_at": "2030-01-01T01:00:00+02:00", "closes_at": "2029-12-31T23:00:00Z"}, "closes_at"),
    ({"ticket_types": [{"id": "a", "stock": 1, "price": 1}]}, "stock"),
    ({"stock": None, "price": None, "ticket_types": [{"id": "a", "stock": 1, "price": 1}] * 2},
     "ticket_types")])
def test_a_bad_sale_is_named(stack, terms, field):
    body = {"title": "T", "currency": "USD", "stock": 1, "price": 1, **terms}
    assert stack.operator.post("/v1/sales", body).expect(422)["errors"][0]["field"] == field


def test_queued_orders_end_held_or_with_a_reason(stack):
    sale, buyers = new_sale(stack), [stack.rider() for _ in range(30)]
    replies = at_once([functools.partial(order, each, sale, "k", True) for each in buyers])
    assert all(reply.headers["Location"] == f"/v1/orders/{reply.expect(202)['id']}"
               for reply in replies)
    ended = [await_order(buyer, reply.json, "held", "refused")
             for buyer, reply in zip(buyers, replies)]
    assert collections.Counter(each["reason"] for each in ended) == {None: 10, "sold_out": 20}
    assert order(buyers[0], sale, "k", True).expect(202) == replies[0].json


def test_a_booking_is_checked_in_once(stack):
    sale, buyer, driver = new_sale(stack, per_buyer_limit=2), stack.rider(), stack.driver()
    paid = pay_by_hand(stack, order(buyer, sale, quantity=2).expect(201))
    booking, = paid["passes"]
    typed = {"code": f"{booking['code'][:6]}-{booking['code'][6:]}".lower()}
    stack.merchant().post("/v1/check-ins", typed).expect(404)
    replies = at_once([functools.partial(driver.post, "/v1/check-ins", typed)] * 6)
    assert outcomes(replies) == {200: 1, "checked_in": 5}
    assert stack.operator.post(f"/v1/orders/{paid['id']}/cancel").refusal == (409, "checked_in")


def book_with(rider, town, code):
    return rider.post("/v1/ride-requests", rider.ride(town, voucher=code))


def test_a_voucher_discounts_one_ride(stack, town):
    sale, rider = new_sale(stack, price=0, voucher_amount=300, per_buyer_limit=2), stack.rider()
    free = order(rider, sale, quantity=2).expect(201)
    one, other = (voucher["code"] for voucher in free["passes"])
    fare = rider.post("/v1/quotes", rider.ride(town)).json["fare"]["amount"]
    eventually(lambda: stack.sql("SELECT 1 FROM trips.vouchers WHERE code = %s", one))
    assert book_with(stack.rider(), town, one).refusal == (422, "voucher_invalid")

    trip = book_with(rider, town, one).expect(201)
    assert (trip["fare"]["amount"], trip["discount"]) == (fare - 300, 300)
    rider.act(trip, "cancel").expect(200)
    trip, driver = book_with(rider, town, one.lower()).expect(201), idle_driver(stack)
    assign(stack, trip, driver).expect(200)
    for action in ("arrive", "start", "complete"):
        driver.act(trip, action).expect(200)
    assert "another trip" in book_with(rider, town, one).expect(422)["detail"]

    assert rider.post(f"/v1/orders/{free['id']}/cancel").refusal == (409, "wrong_status")
    stack.operator.post(f"/v1/orders/{free['id']}/cancel").expect(200)
    eventually(lambda: stack.sql("SELECT 1 FROM trips.vouchers WHERE code = %s AND is_void", other))
    assert "canceled" in book_with(rider, town, other).expect(422)["detail"]


@pytest.mark.parametrize("odd", ["%FF", "%00", "%", "%C3%A9", "a%20b", "a%2Fb", "x" * 2000],
                         ids=lambda odd: odd[:8])
def test_an_odd_id_is_refused(stack, odd):
    rider = stack.rider().via(stack.url("market-svc"))
    replies = [rider.get(f"/v1/sales/{odd}"), rider.get(f"/v1/auctions/{odd}/stream"),
               rider.get(f"/v1/sales?after={odd}"), rider.post(f"/v1/sales/{odd}/orders"),
               rider.post(f"/v1/auctions/{odd}/bids", {"amount": 1})]
    assert {reply.status for reply in replies} <= {400, 404, 422}


@pytest.mark.parametrize("field", ["opens_at", "closes_at"])
@pytest.mark.parametrize("when", ["0000-01-01T00:00:00Z", "0001-01-01T00:00:00+23:00",
                                  "9999-12-31T23:59:59-23:00"])
def test_the_ends_of_time_do_no_harm(stack, field, when):
    body = {"title": "T", "currency": "USD", "stock": 1, "price": 1, field: when}
    assert stack.operator.post("/v1/sales", body).status in (201, 422)
