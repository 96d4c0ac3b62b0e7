"""Purchases and their payments, and what the ledger and statements show of them."""
import datetime

from .market import new_sale, order, read_order

PRICE = 50000
PAGES = {"public_url": "http://127.0.0.1/api/", "payment_return_url": "http://127.0.0.1/done?a=1"}


class Purchase:
    """A new rider's held order."""

    def __init__(self, shop, **terms):
        self.shop, self.rider = shop, shop.rider()
        self.sale = new_sale(shop, **{"currency": "VND", "price": PRICE, **terms})
        self.order = order(self.rider, self.sale).expect(201)

    def attempt(self, provider, **options):
        body = {"order_id": self.order["id"], "provider": provider}
        return self.rider.post("/v1/payments", body, **options)

    def begin(self, provider, **options):
        return self.attempt(provider, **options).expect(201)

    def status(self):
        return read_order(self.rider, self.order)["status"]

    def payments(self):
        """Oldest first."""
        found = self.rider.get("/v1/payments", order_id=self.order["id"]).expect(200)
        return found["payments"][::-1]

    def outcomes(self):
        return [payment["reason"] or payment["status"] for payment in self.payments()]

    def cancel(self, person):
        return person.post(f"/v1/orders/{self.order['id']}/cancel")

    def lapse(self):
        self.shop.sql("UPDATE market.orders SET deadline_at = now() "
                      "WHERE id = %s AND status = 'held'", self.order["id"])


def act(person, payment, action, **options):
    return person.post(f"/v1/payments/{payment['id']}/{action}", **options)


def moves(shop, payment):
    entries = shop.operator.get("/v1/ledger", payment_id=payment["id"]).expect(200)["entries"]
    return [(entry["from_account"], entry["to_account"], entry["amount"])
            for entry in reversed(entries)]


def inquire(shop, *payments, closed_for="0 s"):
    """Brings on the next question to the provider, as if the pages had closed this long ago."""
    shop.sql("UPDATE market.payments SET inquire_at = now(), expires_at = now() - %s::interval "
             "WHERE id = ANY (%s::uuid[]) AND inquire_at IS NOT NULL",
             closed_for, [payment["id"] for payment in payments])


def run_out(shop, *purchases):
    """The holds end now, and so do their pages."""
    ids = [bought.order["id"] for bought in purchases]
    shop.sql("""UPDATE market.orders SET deadline_at = now() WHERE id = ANY (%s::uuid[]);
                UPDATE market.payments SET expires_at = now(), inquire_at = now()
                WHERE subject_id = ANY (%s::uuid[]) AND inquire_at IS NOT NULL""", ids, ids)


def days_of(trip):
    day = datetime.date.fromisoformat(trip["updated_at"][:10])
    return {"city": trip["city"], "from": day - datetime.timedelta(1),
            "to": day + datetime.timedelta(1)}


def statement_of(driver, trip):
    """The total around the day of a trip, and its lines as {kind: amount}, which must add up."""
    totals, = driver.get("/v1/statements/me", **days_of(trip)).expect(200)["totals"]
    lines = {line["kind"]: line["amount"] for line in totals["lines"]}
    assert sum(lines.values()) == totals["total"]
    return totals["total"], lines
