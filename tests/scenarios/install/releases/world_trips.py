"""Trips of every product in every status, with every kind of receipt line."""
import datetime
import time
import zoneinfo

from harness.people import shifted
from harness.rides import assign, set_online
from harness.waiting import eventually
from world_market import buy_voucher, pay, refund

VEHICLES = {
    "dan": {"class": "standard", "seats": 4, "plate": "=1+1", "description": "Yellow, dented"},
    "val": {"class": "van", "seats": 7, "features": ["wheelchair", "pets"], "plate": "00123"},
    "pia": {"class": "premium", "seats": 3},
    "pat": {"class": "premium", "seats": 4},
    "minh": {"class": "standard", "seats": 4, "plate": "51F-123.45"},
}


def let_pass(world, trip, seconds):
    """Moves all that has happened to a trip into the past, and has geo-svc told."""
    world.stack.sql("""
        UPDATE trips.events SET at = at - %s * interval '1 s' WHERE trip_id = %s;
        UPDATE trips.trips SET status_since = status_since - %s * interval '1 s',
                               created_at = created_at - %s * interval '1 s' WHERE id = %s;
        INSERT INTO trips.outbox (driver_id)
        SELECT driver_id FROM trips.trips WHERE id = %s AND driver_id IS NOT NULL""",
                    seconds, trip["id"], seconds, seconds, trip["id"], trip["id"])
    eventually(lambda: not world.stack.sql("SELECT 1 FROM trips.outbox"))


def at_work(world, name):
    """A driver who is online but nowhere, so that only an operator gives them a trip."""
    driver = world.stack.driver(name=name)
    set_online(driver, **VEHICLES.get(name, {}))
    return driver


def book(world, rider, pickup, metres=3000, **extras):
    return world.stack.rider(rider).book(pickup, **{"dropoff": shifted(pickup, metres), **extras})


def advance(world, trip, driver, *actions):
    """Takes the steps, with the rider's code wherever one is asked for."""
    code = world.operator.trip(trip).get("code")
    coded = "complete" if trip["product"] == "delivery" else "start"
    for action in actions:
        if action == "assign":
            assign(world.stack, trip, driver).expect(200)
        else:
            body = {"code": code} if code and action == coded else None
            driver.act(trip, action, body).expect(200)
    return world.operator.trip(trip)


def drive(world, trip, driver, lasted_s=400):
    """Leaves a trail of a started trip, from its pickup north to its drop-off."""
    let_pass(world, trip, lasted_s)
    pickup, dropoff, began = trip["pickup"], trip["dropoff"], time.time() - lasted_s + 1
    fixes = [{"lat": round(pickup["lat"] + (dropoff["lat"] - pickup["lat"]) * step / 10, 7),
              "lon": pickup["lon"], "at": began + (lasted_s - 15) * step / 10, "accuracy_m": 5,
              "speed_mps": 8.5} for step in range(11)]
    driver.post("/v1/locations", fixes).expect(200)
    eventually(lambda: world.stack.sql(
        "SELECT 1 FROM geo.trails WHERE driver_id = %s AND stored_at > to_timestamp(%s)",
        driver.id, began + lasted_s - 1))


def carry(world, trip, driver, waited_s=0, lasted_s=0):
    """Takes a trip to its end. It is assigned first, unless it has its driver."""
    advance(world, trip, driver, *([] if trip["driver_id"] else ["assign"]), "arrive")
    if waited_s:
        let_pass(world, trip, waited_s)
    advance(world, trip, driver, "start")
    if lasted_s:
        drive(world, trip, driver, lasted_s)
    return advance(world, trip, driver, "complete")


def order_food(world, rider, pickup, confirm_in_s=None, metres=2000, **extras):
    trip = book(world, rider, pickup, metres, product="delivery", order={
        "merchant_id": world.merchant.id, "reference": f"A-{world.spots_taken}",
        "items": [{"name": "Phở bò <b>", "quantity": 2}]}, **extras)
    if confirm_in_s is not None:
        world.merchant.confirm(trip, confirm_in_s)
    if confirm_in_s == 0:
        world.operator.await_status(trip, "searching")
    return trip


def add_dollar_history(world):
    stack, zones, dan = world.stack, world.zones, at_work(world, "dan")

    def spot():
        return world.spot("panama")

    plain = world.keyed(stack.rider("ana"), "/v1/ride-requests",
                        {**stack.rider().ride(spot()), "note": "Blue door\tand a \\", "pin": True})
    advance(world, plain, dan, "assign", "arrive")
    dan.act(plain, "start", {"code": f"{(int(plain['code']) + 1) % 10000:04}"}).expect(422)
    ended = [advance(world, plain, dan, "start", "complete")]
    pay(world, ended[0], "manual", confirmed_by=dan)

    # The minimum, waiting, three surcharges, and vouchers for part of a fare and for more than all.
    ended.append(carry(world, book(world, "ana", spot(), 300), dan))
    refund(world, pay(world, ended[-1], "stripe"))
    ended.append(carry(world, book(world, "ana", zones["fair"], dropoff=zones["port"],
                                   voucher=buy_voucher(world, "ana", "small")), dan, waited_s=777))
    world.stripe.refund(pay(world, ended[-1], "stripe"), 100)
    ended.append(carry(world, book(world, "ana", spot(), 2100,
                                   voucher=buy_voucher(world, "ana", "large")), dan))
    ended.append(carry(world, book(world, "ana", spot(), 4321, product="pool", seats=2), dan))
    refund(world, pay(world, ended[-1], "manual"))
    for stars, trip in enumerate(ended, 1):
        stack.rider("ana").act(trip, "rating", {"stars": stars, "comment": "Ổn"}).expect(201)
        dan.act(trip, "rating", {"stars": 5}).expect(201)

    refund(world, pay(world, carry(world, book(
        world, "bo", spot(), 3500, voucher=buy_voucher(world, "bo", "small")), dan), "manual"))
    world.unpaid = carry(world, book(world, "bo", zones["airport"], dropoff=zones["port"]), dan)
    carry(world, book(world, "bo", spot(), 5000, vehicle_class="van", seats=6,
                      features=["wheelchair"]), at_work(world, "val"))
    carry(world, book(world, "bo", spot(), vehicle_class="premium"), at_work(world, "pia"),
          lasted_s=431)
    carry(world, order_food(world, "bo", zones["fair"], 0), dan)

    # An operator books for a caller, changes the driver twice over, and ends the ride.
    called = world.operator.post("/v1/ride-requests", {
        **stack.rider().ride(spot()), "rider_id": "+507 555 0100", "note": "Señora Díaz"
    }).expect(201)
    advance(world, called, at_work(world, "flaky"), "assign", "cancel")
    advance(world, called, at_work(world, "val"), "assign")
    world.operator.act(called, "unassign", {"reason": "Too far"}).expect(200)
    advance(world, called, dan, "assign", "arrive", "start")
    world.operator.act(called, "complete", {"reason": "The phone died"}).expect(200)


def add_failed_trips(world):
    """Trips that were canceled, with a fee and without, or that expired."""
    rider, dan = world.stack.rider("cy"), at_work(world, "dan")

    def taken(*actions, **extras):
        trip = book(world, "cy", world.spot("panama"), **extras)
        return advance(world, trip, dan, *actions)

    rider.act(taken(voucher=buy_voucher(world, "cy", "small")), "cancel").expect(200)
    charged = rider.act(taken("assign"), "cancel", {"reason": "Too slow"}).expect(200)
    pay(world, charged, "manual")
    taken("assign", "arrive", "no-show", voucher=buy_voucher(world, "cy", "large"))
    taken("assign", "arrive", "no-show", product="pool")
    world.operator.act(taken("assign", "arrive", "start"), "cancel").expect(200)
    world.merchant.act(order_food(world, "cy", world.spot("panama")), "refuse",
                       {"reason": "Closed"}).expect(200)

    world.put_city("panama", {"search_s": 1}, delivery={"answer_s": 1})
    lapsing = [book(world, "cy", world.spot("panama")),
               order_food(world, "cy", world.spot("panama")),
               book(world, "bo", world.spot("panama"), product="pool")]
    world.put_city("panama")
    for trip in lapsing:
        world.operator.await_status(trip, "expired")


def add_surged_trips(world):
    """A crowd raises the price. Its own trips are the ones that then pay it."""
    world.put_city("panama", demand={"window_s": 40, "surge_max": 1.3})
    pickup, riders = world.zones["fair"], [world.stack.rider(name) for name in ("ana", "bo", "cy")]
    for rider in riders:
        rider.act(book(world, rider.id, pickup, 2500), "cancel").expect(200)
    eventually(lambda: riders[0].post("/v1/quotes", riders[0].ride(pickup)).json["surge"] > 1.1)
    trips = [book(world, "ana", pickup, 3333, product="pool"),
             book(world, "bo", pickup, 2777, vehicle_class="premium"),
             book(world, "cy", pickup, 333, voucher=buy_voucher(world, "cy", "small"))]
    still_open = book(world, "surged", pickup, 2999)
    world.put_city("panama")
    assert all(trip["surge"] > 1 for trip in (*trips, still_open))
    for trip, driver in zip(trips, ("dan", "pat", "dan")):
        carry(world, trip, at_work(world, driver))


def add_foreign_history(world):
    """Meters in a currency with no decimals, and bids and flat fares in one with three."""
    stack, minh, ali = world.stack, at_work(world, "minh"), at_work(world, "ali")
    carry(world, book(world, "linh", world.spot("saigon"), 2200), minh)  # by the estimate
    advance(world, book(world, "linh", world.spot("saigon")), minh, "assign", "arrive", "no-show")
    pay(world, carry(world, book(world, "linh", world.zones["market"],
                                 voucher=buy_voucher(world, "linh", "dong")),
                     minh, waited_s=713, lasted_s=407), "vnpay")

    carry(world, book(world, "noor", world.zones["towers"], 5000), ali, waited_s=655)
    carry(world, book(world, "noor", world.spot("kuwait"), 6100, product="pool"), ali)
    advance(world, book(world, "noor", world.spot("kuwait")), ali, "assign", "arrive", "no-show")
    pickup = world.spot("kuwait")
    winner, loser = stack.driver(pickup, "haggler"), stack.driver(pickup, "undercut")
    trip = book(world, "noor", pickup, 7000, price=2005)
    offer = winner.await_offer(trip)
    winner.post(f"/v1/offers/{offer['id']}/counter", {"amount": 2255}).expect(202)
    loser.answer(loser.await_offer(trip), "decline")
    trip = stack.rider("noor").post(f"/v1/bids/{offer['id']}/accept").expect(200)
    pay(world, carry(world, trip, winner, waited_s=700), "manual", confirmed_by=winner)


def add_outlived_trips(world):
    """Trips that outlive their city, their city's currency and their rider."""
    dan = at_work(world, "dan")
    carry(world, book(world, "bo", world.zones["saloon"]), dan)
    world.operator.delete("/v1/cities/ghost/zones/saloon").expect(204)
    world.put_city("ghost", currency="CHF")
    carry(world, book(world, "bo", world.spot("ghost"), 1234), dan)
    world.operator.delete("/v1/cities/ghost").expect(204)

    trip = carry(world, book(world, "erin", world.zones["fair"], note="Flat 4",
                             voucher=buy_voucher(world, "erin", "small")), dan)
    pay(world, trip, "manual")
    world.stack.rider("erin").act(trip, "rating", {"stars": 2, "comment": "Rude"}).expect(201)
    let_pass(world, trip, 300)
    world.operator.post("/v1/people/erin/erase").expect(200)


def add_history(world):
    add_dollar_history(world)
    add_failed_trips(world)
    add_foreign_history(world)
    add_outlived_trips(world)
    add_surged_trips(world)


def add_offers_and_bids(world):
    stack = world.stack
    for city, names in (("panama", ["offered"]), ("saigon", ["grabber-1", "grabber-2"]),
                        ("kuwait", ["bidder-1", "bidder-2", "bidder-3"])):
        pickup = world.spot(city)
        drivers = [stack.driver(pickup, name) for name in names]
        trip = book(world, f"seeker-in-{city}", pickup, 7000)
        offers = [driver.await_offer(trip) for driver in drivers]
    drivers[0].answer(offers[0]).expect(202)
    drivers[1].post(f"/v1/offers/{offers[1]['id']}/counter",
                    {"amount": trip["fare"]["amount"] + 125}).expect(202)


def add_shared_cars(world):
    """A pooled car with a rider aboard, one to fetch and one on offer, and couriers likewise."""
    start = world.spot("panama")
    car = world.stack.driver(start, "pooler")
    car.take(book(world, "pool-1", start, 4000, product="pool"), "arrive", "start")
    car.take(book(world, "pool-2", shifted(start, 200), 3000, product="pool"), "arrive")
    car.take(book(world, "pool-3", shifted(start, 300), 2500, product="pool"))
    car.await_offer(book(world, "pool-4", shifted(start, 400), 2000, product="pool"))

    kitchen = world.spot("panama")
    courier = world.stack.driver(kitchen, "courier")
    for metres, steps in ((2000, ["arrive", "start"]), (2100, ["arrive"]), (2200, [])):
        courier.take(order_food(world, "hungry", kitchen, 0, metres), *steps)
    order_food(world, "hungry", world.spot("panama"))
    order_food(world, "hungry", world.spot("panama"), 3 * 3600)
    order_food(world, "hungry", world.spot("panama"), 0)


def add_open_trips(world):
    def under_way(name, pickup, *steps, **extras):
        driver = at_work(world, f"{name}-driver")
        trip = advance(world, book(world, name, pickup, **extras), driver, "assign", *steps)
        return world.stack.rider(name), driver, trip

    under_way("fetched", world.zones["airport"], dropoff=world.zones["port"], pin=True)
    under_way("agreed", world.spot("kuwait"), "arrive", price=1005)
    *_, trip = under_way("leaving", world.spot("panama"), "arrive")
    world.notes["cancellation_fees"][trip["id"]] = 400
    *_, trip = under_way("awaited", world.spot("panama"), "arrive")
    let_pass(world, trip, 1000)
    _, driver, trip = world.aboard = under_way("aboard", world.zones["fair"], "arrive",
                                               voucher=buy_voucher(world, "aboard", "small"))
    let_pass(world, trip, 700)
    advance(world, trip, driver, "start")
    _, driver, trip = under_way("metered", world.zones["market"], "arrive", "start")
    drive(world, trip, driver)

    for city, zone, hours in (("panama", "America/Panama", 5), ("saigon", "Asia/Ho_Chi_Minh", 200)):
        there = datetime.datetime.now(zoneinfo.ZoneInfo(zone)) + datetime.timedelta(hours=hours)
        book(world, f"planner-in-{city}", world.spot(city), pickup_at=f"{there:%Y-%m-%dT%H:%M}")
    add_offers_and_bids(world)
    add_shared_cars(world)
