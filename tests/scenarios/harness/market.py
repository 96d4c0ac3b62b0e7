"""Sales, auctions and orders, made as their users would."""
import datetime

from .waiting import eventually


def moment(in_s):
    return (datetime.datetime.now().astimezone() + datetime.timedelta(seconds=in_s)).isoformat()


def new_sale(stack, **terms):
    stock = {} if "ticket_types" in terms else {"stock": 10, "price": 500}
    body = {"title": "Shuttle", "currency": "USD", **stock, **terms}
    return stack.operator.post("/v1/sales", body).expect(201)


def order(buyer, sale, key=None, queued=False, **wish):
    headers = {"Prefer": "respond-async"} if queued else {}
    return buyer.post(f"/v1/sales/{sale['id']}/orders", wish, key=key, headers=headers)


def remaining(person, sale):
    return person.get(f"/v1/sales/{sale['id']}").expect(200)["remaining"]


def read_order(person, bought):
    return person.get(f"/v1/orders/{bought['id']}").expect(200)


def await_order(person, bought, *statuses):
    eventually(lambda: read_order(person, bought)["status"] in statuses)
    return read_order(person, bought)


def pay_by_hand(stack, bought):
    """Returns the order, paid."""
    payment = stack.operator.post("/v1/payments", {"order_id": bought["id"]}).expect(201)
    stack.operator.post(f"/v1/payments/{payment['id']}/confirm").expect(200)
    return read_order(stack.operator, bought)


def new_auction(seller, **terms):
    body = {"title": "Midnight pickup", "currency": "USD", "opening_price": 100, "increment": 10,
            "closes_at": moment(600), **terms}
    return seller.post("/v1/auctions", body).expect(201)


def bid(bidder, auction, amount, **options):
    return bidder.post(f"/v1/auctions/{auction['id']}/bids", {"amount": amount}, **options)


def read_auction(person, auction):
    return person.get(f"/v1/auctions/{auction['id']}").expect(200)


def await_close(stack, auction):
    eventually(lambda: read_auction(stack.operator, auction)["status"] == "closed")
    return read_auction(stack.operator, auction)


def close(stack, auction):
    stack.operator.patch(f"/v1/auctions/{auction['id']}", {"closes_at": moment(-1)}).expect(200)
    return await_close(stack, auction)
