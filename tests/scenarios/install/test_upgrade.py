"""What an earlier version stored opens whole, and its trips run on."""
import json

from harness.contract import ROOT
from harness.geo import city_at
from harness.market import new_sale, order
from harness.people import TARIFF, shifted
from harness.stack import DAEMONS

FIRST_RULES = {"mode": "direct", "offer_s": 15, "search_s": 300, "radius_m": 3000,
               "max_radius_m": 15000, "grab_size": 10, "no_show_s": 300, "silence_s": 180}
SEARCHING, CARRIED = (f"00000000-0000-7000-8000-00000000000{digit}" for digit in "12")


def rebuild(stack, migrations):
    """An empty database as that many migrations left it."""
    for daemon in DAEMONS:
        stack.kill(daemon)
    stack.sql("DROP SCHEMA flagfall, geo, trips, market CASCADE")
    stack.sql((ROOT / "sql/bootstrap.sql").read_text())
    for path in sorted(ROOT.glob("sql/migrations/*.sql"))[:migrations]:
        stack.sql(path.read_text())
        stack.sql("INSERT INTO flagfall.migrations VALUES (%s)", f"migrations/{path.name}")


def rebuild_as_first_version(stack):
    rebuild(stack, 4)
    # Its one function whose result has changed since, which CREATE OR REPLACE would refuse.
    stack.sql("""CREATE FUNCTION trips.driver_work(driver text)
                 RETURNS TABLE (offers jsonb[], trips jsonb[])
                 LANGUAGE sql AS 'SELECT NULL::jsonb[], NULL::jsonb[]'""")


def store_trip(stack, trip_id, rider, ride, steps, driver=None):
    stack.sql("""INSERT INTO trips.trips VALUES (%s, %s, %s, %s, %s, NULL, 'old', %s, %s, now(),
                 now(), CASE WHEN %s THEN now() + interval '5 min' END)""", trip_id, steps[-1][0],
              len(steps), rider.id, driver and driver.id, json.dumps(ride), json.dumps(FIRST_RULES),
              driver is None)
    for version, (status, action, actor) in enumerate(steps, 1):
        stack.sql("INSERT INTO trips.events VALUES (%s, %s, now(), %s, %s, %s, NULL, %s)",
                  trip_id, version, status, action, actor, driver.id if version > 1 else None)


def test_the_first_versions_cities_and_trips_carry_on(own_stack):
    stack = own_stack
    town = stack.operator.new_town()
    (shape,), = stack.sql("SELECT shape FROM geo.cities")
    rebuild_as_first_version(stack)
    city = {"id": "old", "name": "Old", "currency": "USD", "timezone": "UTC", "tariff": TARIFF,
            "dispatch": FIRST_RULES}
    stack.sql("INSERT INTO geo.cities VALUES ('old', nextval('geo.revisions'), %s, %s)",
              json.dumps(city), shape)
    ride = {"product": "ride", "pickup": town, "dropoff": shifted(town, 900), "note": None,
            "needs": {"classes": ["standard"], "seats": 1, "features": []}, "distance_m": 1170,
            "duration_s": 279, "fare": {"amount": 612, "currency": "USD"}}
    waiting, aboard, busy = stack.rider(), stack.rider(), stack.driver()
    steps = [("searching", "request", "rider"), ("accepted", "assign", "operator"),
             ("arrived", "arrive", "driver"), ("in_progress", "start", "driver")]
    store_trip(stack, SEARCHING, waiting, ride, steps[:1])
    store_trip(stack, CARRIED, aboard, ride, steps, busy)
    stack.sql("INSERT INTO trips.drivers VALUES (%s, true, NULL, %s, 2)", busy.id,
              json.dumps([{"trip_id": CARRIED, "kind": "dropoff", **ride["dropoff"]}]))
    stack.up()

    assert city_at(stack.operator, town) == "old"
    shown = stack.operator.get("/v1/cities/old").expect(200)
    assert shown["dispatch"].items() >= {
        **FIRST_RULES, "policy": "assignment", "travel_factor": 1, "pin": False}.items()
    assert shown["demand"]["surge_max"] == 1
    assert aboard.post("/v1/ride-requests", aboard.ride(town)).refusal == (409, "rider_busy")
    assert busy.act({"id": CARRIED}, "complete").expect(200).items() >= ride.items()
    assert stack.driver(town).take({"id": SEARCHING})["fare"] == ride["fare"]
    assert stack.rider().book(town, product="pool")["pool"]["discount_percent"] == 25
    order(waiting, new_sale(stack)).expect(201)


def pared_to(now, then):
    """A reply without the members that have been added since."""
    if isinstance(then, dict):
        return {name: pared_to(now.get(name), then[name]) for name in then}
    if isinstance(then, list) and len(now) == len(then):
        return list(map(pared_to, now, then))
    return now


def test_all_that_0_2_0_stored_is_shown_as_it_was_and_carries_on(own_stack):
    stack, stored = own_stack, ROOT / "tests/scenarios/install/stored-0.2.0"
    rebuild(stack, 12)
    stack.sql("SET session_replication_role = replica;" + (stored / "rows.sql").read_text())
    stack.redis().flushall()
    stack.up()
    replies = json.loads((stored / "replies.json").read_text())
    for path, then in replies.items():
        assert pared_to(stack.operator.get(path).expect(200), then) == then, path

    aboard, refunded, _ = replies["/v1/trips"]["trips"]
    assert stack.driver(name="aboard-driver").act(aboard, "complete").json["fare"] == aboard["fare"]
    assert stack.operator.post("/v1/payments", {"trip_id": refunded["id"]}).status == 409
    day = dict.fromkeys(("from", "to"), refunded["updated_at"][:10])
    totals, = stack.operator.get("/v1/statements/refunded-driver", city="old", **day).json["totals"]
    assert totals["total"] == 0
