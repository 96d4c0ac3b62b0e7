"""Trips in a chosen status, and ways to know that something has not happened."""
import collections
import contextlib
import datetime
import decimal

from .client import Client, Reply
from .waiting import eventually

STEPS = {"accepted": [], "arrived": ["arrive"], "in_progress": ["arrive", "start"],
         "completed": ["arrive", "start", "complete"], "canceled": []}


def unix_time(text):
    return datetime.datetime.fromisoformat(text).timestamp()


def set_online(driver, online=True, **vehicle):
    body = {"online": online, **({"vehicle": vehicle} if vehicle else {})}
    return driver.put("/v1/drivers/me", body).expect(200)


def idle_driver(stack, name=None):
    """Online but nowhere, so that only an operator gives them a trip."""
    driver = stack.driver(name=name)
    set_online(driver)
    return driver


def assign(stack, trip, driver, **extras):
    return stack.operator.act(trip, "assign", {"driver_id": driver.id, **extras})


def ride_in(stack, town, status, driver=None):
    """A rider, a driver and their trip. The driver has no part in one that is still searching."""
    rider, driver = stack.rider(), driver or idle_driver(stack)
    trip = rider.book(town)
    if status in STEPS:
        assign(stack, trip, driver).expect(200)
    for action in STEPS.get(status, []):
        driver.step(trip, action).expect(200)
    if status == "canceled":
        rider.act(trip, "cancel").expect(200)
    rider.await_status(trip, status)
    return rider, driver, rider.trip(trip)


def let_pass(stack, trip, seconds):
    """Moves all that has happened to a trip into the past, and has geo-svc told."""
    stack.sql("""UPDATE trips.events SET at = at - %s * interval '1 s' WHERE trip_id = %s;
                 UPDATE trips.trips SET status_since = status_since - %s * interval '1 s',
                                        created_at = created_at - %s * interval '1 s',
                     pickup_expected_at = pickup_expected_at - %s * interval '1 s'
                 WHERE id = %s""", seconds, trip["id"], seconds, seconds, seconds, trip["id"])
    for row, in stack.sql("""INSERT INTO trips.outbox (driver_id) SELECT driver_id FROM trips.trips
                             WHERE id = %s AND driver_id IS NOT NULL RETURNING id""", trip["id"]):
        eventually(lambda: not stack.sql("SELECT 1 FROM trips.outbox WHERE id <= %s", row))


def receipt_of(person, trip):
    """As {kind: amount}. Its lines must add up to its total, in minor and in major units."""
    receipt = person.get(f"/v1/trips/{trip['id']}/receipt").expect(200)
    assert sum(line["amount"] for line in receipt["lines"]) == receipt["total"]
    assert (sum(decimal.Decimal(line["decimal"]) for line in receipt["lines"])
            == decimal.Decimal(receipt["total_decimal"]))
    lines = collections.Counter()
    for line in receipt["lines"]:
        lines[line["kind"]] += line["amount"]
    return dict(lines)


def statuses(person, trip):
    return [event["status"] for event in person.events(trip)]


def stops_of(driver, *trips):
    """The driver's stops, as "+0" for the pickup of the first of these trips, and "-0"."""
    ids = [trip["id"] for trip in trips]
    return [f"{'+' if stop['kind'] == 'pickup' else '-'}{ids.index(stop['trip_id'])}"
            for stop in driver.state()["stops"]]


def match_of(stack, trip):
    return next(event["match"] for event in stack.operator.events(trip) if "match" in event)


def offered(stack, trip):
    """Every driver who has had an offer of the trip, in order."""
    rows = stack.sql("SELECT driver_id FROM trips.offers WHERE trip_id = %s ORDER BY id",
                     trip["id"])
    return [driver_id for driver_id, in rows]


def await_round(stack):
    """Rounds go oldest first, so once a new trip has an offer, every older one has had its turn."""
    town = stack.operator.new_town()
    rider, _ = stack.rider(), stack.driver(town)
    trip = rider.book(town)
    eventually(lambda: offered(stack, trip))
    rider.act(trip, "cancel").expect(200)


def cancel_searches(stack):
    for trip in stack.operator.get("/v1/trips", status="searching", limit=500).expect(200)["trips"]:
        stack.operator.act(trip, "cancel")


def ask_trip_svc(stack, subject, **question):
    """As dispatch-svc would. Such routes are not in the OpenAPI file, so no reply is checked."""
    service = Client(stack.url("trip-svc"), stack.token("service", "dispatch-svc"))
    with contextlib.closing(service.send("POST", f"/internal/{subject}", question)) as connection:
        return Reply(connection.getresponse())


def plan_of(stack, driver):
    return ask_trip_svc(stack, "plans", drivers=[driver.id]).expect(200)["plans"][driver.id]
