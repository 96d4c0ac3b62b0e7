"""Sales, orders, auctions and payments, in every status."""
from harness.market import (await_order, bid, close, moment, new_auction, new_sale, order,
                            read_order)
from harness.waiting import eventually

DAY_S = 86400


def begin_payment(world, subject, provider):
    """The subject is a trip or an order."""
    payer, name = (("buyer_id", "order_id") if "buyer_id" in subject else ("rider_id", "trip_id"))
    return world.stack.rider(subject[payer]).post(
        "/v1/payments", {name: subject["id"], "provider": provider}).expect(201)


def finish_payment(world, payment, confirmed_by=None):
    if payment["provider"] == "manual":
        (confirmed_by or world.operator).post(f"/v1/payments/{payment['id']}/confirm",
                                              {"reference": "till 3"}).expect(200)
    else:
        getattr(world, payment["provider"]).pay(payment)
    return payment


def pay(world, subject, provider, confirmed_by=None):
    return finish_payment(world, begin_payment(world, subject, provider), confirmed_by)


def refund(world, payment):
    world.operator.post(f"/v1/payments/{payment['id']}/refund").expect(200)


def buy(world, buyer, sale, **wish):
    return order(world.stack.rider(buyer), world.sales[sale], **wish).expect(201)


def cancel(person, bought):
    person.post(f"/v1/orders/{bought['id']}/cancel").expect(200)


def buy_voucher(world, buyer, kind):
    """Returns its code, once trip-svc knows of it."""
    bought = (buy(world, buyer, "dong vouchers") if kind == "dong"
              else buy(world, buyer, "vouchers", ticket_type=kind))
    code = bought["passes"][0]["code"]
    eventually(lambda: world.stack.sql("SELECT 1 FROM trips.vouchers WHERE code = %s", code))
    return code


def add_sales(world):
    stack, roomy = world.stack, {"per_buyer_limit": 20, "hold_s": DAY_S}
    world.sales = {
        "vouchers": new_sale(stack, title="Vouchers", **roomy, ticket_types=[
            {"id": "small", "name": "3 off", "stock": 50, "price": 0, "voucher_amount": 300},
            {"id": "large", "name": "50 off", "stock": 50, "price": 0, "voucher_amount": 5000},
            {"id": "sold", "name": "10 for 8", "stock": 5, "price": 800, "voucher_amount": 1000,
             "voucher_days": 30}]),
        "dong vouchers": new_sale(stack, currency="VND", price=0, voucher_amount=15000),
        "shuttle": world.keyed(world.operator, "/v1/sales", {
            "title": "Xe đưa đón", "currency": "VND", "stock": 30, "price": 50000, **roomy}),
        "brief": new_sale(stack, currency="KWD", price=1250, hold_s=1),
        "sold out": new_sale(stack, stock=1, price=0),
        "last seat": new_sale(stack, stock=1, hold_s=DAY_S),
        "future": new_sale(stack, opens_at=moment(DAY_S), closes_at=moment(2 * DAY_S)),
    }
    late = buy(world, "ana", "brief")
    late_payment = begin_payment(world, late, "stripe")
    add_orders(world)
    await_order(world.operator, late, "expired")
    finish_payment(world, late_payment)
    world.operator.patch(f"/v1/sales/{world.sales['brief']['id']}",
                         {"title": "Over", "closes_at": moment(0)}).expect(200)


def add_orders(world):
    booking, = buy(world, "ana", "sold out")["passes"]
    world.keyed(world.stack.driver(name="dan"), "/v1/check-ins", {"code": booking["code"]}, 200)
    refused = order(world.stack.rider("bo"), world.sales["sold out"], queued=True).expect(202)
    await_order(world.operator, refused, "refused")
    cancel(world.stack.rider("half-erased"), buy(world, "half-erased", "shuttle"))

    # Two attempts fail, and then the order is paid for twice.
    seats = buy(world, "linh", "shuttle", quantity=3)
    for provider in ("vnpay", "stripe"):
        getattr(world, provider).fail(begin_payment(world, seats, provider))
    for payment in [begin_payment(world, seats, provider) for provider in ("manual", "vnpay")]:
        finish_payment(world, payment)

    voided = buy(world, "bo", "vouchers", ticket_type="sold", quantity=2)
    pay(world, voided, "manual")
    cancel(world.operator, voided)
    returned = buy(world, "bo", "shuttle")
    payment = pay(world, returned, "vnpay")
    cancel(world.operator, returned)
    refund(world, payment)

    short = buy(world, "ana", "vouchers", ticket_type="sold")
    payment = begin_payment(world, short, "stripe")
    world.stripe.pay(payment, amount_total=799, payment_intent="pi_short")
    finish_payment(world, payment)
    world.notes["unused_vouchers"].append({
        "rider_id": "ana", "amount": 1000,
        "code": read_order(world.operator, short)["passes"][0]["code"]})


def add_auctions(world):
    stack = world.stack

    def lot(seller, title, *amounts, **terms):
        auction = new_auction(seller, **{"title": title, "closes_at": moment(DAY_S), **terms})
        for bidder, amount in zip(("cy", "bo", "ana"), amounts):
            bid(stack.rider(bidder), auction, amount).expect(201)
        return auction

    def winning_order(auction):
        close(stack, auction)
        return world.operator.get("/v1/orders", auction_id=auction["id"]).json["orders"][0]

    lot(world.operator, "Scheduled", opens_at=moment(3600))
    lot(world.merchant, "Open", 100, 150, 400, reserve=300, extend_s=60)
    close(stack, lot(world.merchant, "Under its reserve", 100, reserve=900))
    withdrawn = lot(world.operator, "Canceled", 1500, currency="KWD")
    world.operator.post(f"/v1/auctions/{withdrawn['id']}/cancel").expect(200)
    pay(world, winning_order(lot(world.merchant, "Paid for", 100, 120)), "manual")
    cancel(stack.rider("ana"), winning_order(lot(world.operator, "Passed on", 100, 110, 200)))


def add_open_payments(world):
    """Attempts of each provider that have no result yet."""
    pending = [begin_payment(world, buy(world, "dither", "shuttle"), provider)
               for provider in ("manual", "vnpay", "stripe")]
    pending.append(begin_payment(world, world.unpaid, "stripe"))
    world.notes["stripe_sessions"] = [world.stripe.sessions[payment["url"]]
                                      for payment in pending if payment["provider"] == "stripe"]
