"""One short sale after another and one short auction after another, each with a crowd."""

import asyncio
import datetime
import time

from .history import Json
from .person import Person, World

STOCK = 12
ROUND_S = 3


def moment(in_s: float) -> str:
    return (datetime.datetime.now().astimezone() + datetime.timedelta(seconds=in_s)).isoformat()


class Market(Person):
    def __init__(self, world: World, crowd: int) -> None:
        super().__init__(world, "operator", "market-operator")
        self.crowd = [Person(world, "rider", f"buyer-{number}") for number in range(crowd)]
        world.recovery.signs |= {"order", "bid"}

    async def offer(self, kind: str, **terms: object) -> Json:
        title = next(self.keys)
        body: Json = {"title": title, "currency": "USD", **terms}
        return await self.write(f"/v1/{kind}s", f"{kind} {title}", body)

    async def hold_sales(self) -> None:
        while not self.world.is_closing:
            terms = {"stock": STOCK, "price": 500, "per_buyer_limit": 4, "hold_s": 1}
            sale = await self.offer("sale", **terms)
            ends_at = time.time() + ROUND_S
            await asyncio.gather(*(self.shop(buyer, sale["id"], ends_at) for buyer in self.crowd))

    async def shop(self, buyer: Person, sale_id: str, ends_at: float) -> None:
        while (begun_at := time.time()) < ends_at:
            headers = "Prefer: respond-async\r\n" if buyer.chance(0.2) else ""
            wish = {"quantity": buyer.random.randint(1, 2)}
            effect = f"order {sale_id} {buyer.name} {wish['quantity']}"
            order = await buyer.write(f"/v1/sales/{sale_id}/orders", effect, wish, headers)
            self.world.recovery.note_sign("order", begun_at)
            if order and buyer.chance(0.5):
                await self.take_payment(order["id"])
            elif order and buyer.chance(0.5):
                await buyer.write(f"/v1/orders/{order['id']}/cancel", f"give-up {order['id']}", {})
            await buyer.pause(0.5)

    async def take_payment(self, order_id: str) -> None:
        payment = await self.write("/v1/payments", f"payment {order_id}", {"order_id": order_id})
        if payment:
            effect = f"confirm {payment['id']} {payment['amount']}"
            await self.write(f"/v1/payments/{payment['id']}/confirm", effect, {})

    async def hold_auctions(self) -> None:
        """The end is set afterwards, since a delayed listing could not have one in the past."""
        while not self.world.is_closing:
            terms = {"opening_price": 100, "increment": 10, "closes_at": moment(600)}
            lot = await self.offer("auction", **terms)
            closing = self.ask(f"PATCH /v1/auctions/{lot['id']}", {"closes_at": moment(ROUND_S)})
            await asyncio.gather(closing, *(self.bid(bidder, lot["id"]) for bidder in self.crowd))

    async def bid(self, bidder: Person, lot_id: str) -> None:
        path = f"/v1/auctions/{lot_id}"
        while (lot := await bidder.ask(f"GET {path}"))["status"] != "closed":
            begun_at, amount = time.time(), lot["minimum_bid"] + bidder.random.randrange(30)
            effect = f"bid {lot_id} {bidder.name} {amount}"
            await bidder.write(f"{path}/bids", effect, {"amount": amount})
            self.world.recovery.note_sign("bid", begun_at)
            await bidder.pause(0.4)
        self.world.history.winners_seen[lot_id].add((bidder.name, lot["winner_id"]))
