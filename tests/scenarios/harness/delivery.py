"""Food orders."""
from .people import shifted

ITEMS = [{"name": "Phở bò <b>", "quantity": 2}, {"name": "Tea", "quantity": 1}]


def order_body(town, merchant, north_m=2000, east_m=0, **order):
    return {"pickup": town, "dropoff": shifted(town, north_m, east_m), "product": "delivery",
            "order": {"merchant_id": merchant.id, "reference": "A-17", "items": ITEMS, **order}}


def order(stack, town, merchant, rider=None, **where):
    rider = rider or stack.rider()
    return rider, rider.post("/v1/ride-requests", order_body(town, merchant, **where)).expect(201)
