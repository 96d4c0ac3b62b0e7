"""Changing and removing cities and zones: nothing is lost unsaid, whoever else is at work."""
import concurrent.futures
import datetime
import json

import pytest

from harness.people import TARIFF, shifted
from harness.rides import ride_in
from harness.waiting import at_once, eventually
from harness.zones import city_at, put_zone, square

FEES = {"pricing": "metered", "waiting_per_minute": 60, "free_waiting_s": 30,
        "cancellation_fee": 400, "free_cancel_s": 10}
VAN = {"vehicle_class": "van", "base": 900, "per_km": 200, "per_minute": 50, "minimum": 1200}


def city_path(stack, town):
    return f"/v1/cities/{city_at(stack, town)}"


@pytest.fixture(params=["city", "zone"])
def path(request, stack, town):
    return city_path(stack, town) if request.param == "city" else put_zone(stack, town)


def if_match(reply):
    return {"If-Match": reply.headers["ETag"]}


def behind_lock(stack, statement, *calls):
    """Each call's result. All are waiting in PostgreSQL before the statement commits."""
    waiting = """SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'
                 AND query !~ 'deadlines_fire|demand_read|queues_change'"""  # those are jobs
    with concurrent.futures.ThreadPoolExecutor() as pool, stack.database() as database:
        database.cursor().execute(statement)
        futures = []
        for call in calls:
            futures.append(pool.submit(call))
            eventually(lambda: stack.sql(waiting)[0][0] >= len(futures))
        database.commit()
    return [future.result() for future in futures]


def test_a_new_currency_does_not_keep_the_amounts_of_the_old(stack, town):
    operator, path = stack.operator, city_path(stack, town)
    before = operator.put(path, {"tariff": {"cancellation_fee": 400}, "class_tariffs": [VAN]})
    change = {"currency": "VND", "tariff": {"base": 12000}}
    assert [fault["field"] for fault in operator.put(path, change).expect(422)["errors"]] == [
        "tariff.per_km", "tariff.per_minute", "tariff.minimum", "tariff.cancellation_fee",
        "class_tariffs"]
    assert operator.put(path, {"currency": "USD"}).expect(200) == before.expect(200)
    change = {**change, "tariff": {**TARIFF, "cancellation_fee": None}, "class_tariffs": []}
    for amount in "surcharge", "dropoff_surcharge", "flat_fare":
        zone = put_zone(stack, town, "priced", **{amount: 500})
        refusal = operator.put(path, change)
        assert refusal.refusal == (409, "in_use") and "priced" in refusal.json["detail"]
        operator.put(zone, {amount: 0}).expect(200)
    assert operator.put(path, change).expect(200)["currency"] == "VND"


def test_an_edit_or_removal_of_what_has_changed_since_it_was_read_is_refused(stack, path):
    operator = stack.operator
    read = operator.get(path)
    first = operator.put(path, {"name": "First"}, headers=if_match(read))
    assert first.status == 200 and first.headers["ETag"] == operator.get(path).headers["ETag"]
    for stale in (if_match(read), {"If-None-Match": "*"}, {"If-Match": "\xff"}, {"If-Match": ""}):
        for method, body in (("PUT", {"name": "Second"}), ("DELETE", None)):
            reply = operator.via(stack.url("geo-svc")).call(method, path, body, headers=stale)
            assert reply.refusal == (412, "precondition_failed")
    assert operator.get(path).json == first.json

    tag = first.headers["ETag"]
    for allowed in ("*", f'"0", {tag}', f"W/{tag}"):
        operator.put(path, {}, headers={"If-Match": allowed}).expect(200)
    operator.call("DELETE", path, headers=if_match(first)).expect(204)
    again = {**first.json, "boundary": square({"lat": 80, "lon": 80})}
    operator.put(path, again, headers={"If-Match": "*"}).expect(412)
    operator.put(path, again, headers={"If-None-Match": "*"}).expect(201)
    operator.call("DELETE", path, headers=if_match(first)).expect(412)


def test_copies_let_in_one_of_two_edits_of_one_reading_and_merge_unconditional_ones(stack, town):
    one, other = stack.operator, stack.operator.via(stack.start_copy("geo-svc")[0])
    path, hold = city_path(stack, town), "LOCK geo.cities IN SHARE MODE"
    read = if_match(one.get(path))
    replies = behind_lock(stack, hold,
                          lambda: one.put(path, {"tariff": {"base": 1}}, headers=read),
                          lambda: other.put(path, {"tariff": {"base": 2}}, headers=read))
    assert [reply.status for reply in replies] == [200, 412]
    replies = behind_lock(stack, hold, lambda: one.put(path, {"tariff": {"per_km": 3}}),
                          lambda: other.put(path, {"tariff": {"minimum": 4}}))
    assert replies[1].expect(200)["tariff"].items() >= dict(base=1, per_km=3, minimum=4).items()


def test_an_import_keeps_an_edit_that_is_made_while_it_runs(stack, town, tmp_path):
    city, file = city_at(stack, town), tmp_path / "city.geojson"
    file.write_text(json.dumps(square(town, 9000)))
    edit = f"""UPDATE geo.cities SET settings = jsonb_set(settings, '{{dispatch,pin}}', 'true'),
               revision = nextval('geo.revisions') WHERE id = '{city}'"""
    done, = behind_lock(stack, edit,
                        lambda: stack.flagfall("city", "import", city, file, "--base=7"))
    assert done.returncode == 0, done.stderr
    stored = stack.operator.get(f"/v1/cities/{city}").expect(200)
    assert (stored["tariff"]["base"], stored["dispatch"]["pin"]) == (7, True)


def test_two_imports_of_one_new_zone_both_count(stack, town, tmp_path):
    city, file = city_at(stack, town), tmp_path / "zone.geojson"
    file.write_text(json.dumps(square(town)))

    def importing(*options):
        return lambda: stack.flagfall("zone", "import", city, "z", file, "--kind=rank", *options)

    behind_lock(stack, "SELECT pg_advisory_xact_lock(hashtext('geo.zones'))",
                importing("--name=Station", "--surcharge=5"), importing("--grace-s=9"))
    zone = stack.operator.get(f"/v1/cities/{city}/zones/z").expect(200)
    assert (zone["name"], zone["surcharge"], zone["grace_s"]) == ("Station", 5, 9)


def test_a_city_keeps_what_a_put_leaves_out_and_null_restores_a_default(stack):
    terms = {"tariff": {**TARIFF, **FEES}, "class_tariffs": [VAN], "products": ["ride"],
             "pool": {"wait_s": 9}, "demand": {"surge_max": 1.7}}
    path = city_path(stack, stack.operator.new_town(terms, pin=True, offer_s=20))
    city = stack.operator.get(path).expect(200)
    as_before = {"name": "Testville", "currency": "USD", "timezone": "UTC", "tariff": TARIFF}
    assert stack.operator.put(path, as_before).expect(200) == city

    changed = stack.operator.put(path, {"dispatch": {"offer_s": None, "mode": "grab"},
                                        "pool": None, "class_tariffs": []}).expect(200)
    assert changed == {**city, "dispatch": {**city["dispatch"], "offer_s": 15, "mode": "grab"},
                       "pool": {**city["pool"], "wait_s": 300}, "class_tariffs": []}
    for wrong, field in (({"tariff": None}, "tariff"), ({"tariff": {"base": None}}, "tariff.base"),
                         ({"dispatch": {"pins": True}}, "dispatch.pins"), ({"id": "x"}, "id")):
        assert stack.operator.put(path, wrong).expect(422)["errors"][0]["field"] == field


def test_a_zone_keeps_what_a_put_leaves_out_and_null_clears_it(stack, town):
    path = put_zone(stack, town, surcharge=500, flat_fare=900, flat_fare_zone="airport")
    zone = stack.operator.get(path).expect(200)
    assert stack.operator.put(path, {"name": "Airport", "kind": "airport"}).expect(200) == zone
    cleared = stack.operator.put(path, {"flat_fare_zone": None, "surcharge": None}).expect(200)
    assert {**cleared, "flat_fare_zone": "airport"} == {**zone, "surcharge": 0} != cleared


def test_putting_back_what_a_get_gave_changes_nothing(stack, path):
    read = stack.operator.get(path)
    put = stack.operator.put(path, read.json)
    assert (put.expect(200), put.headers["ETag"]) == (read.json, read.headers["ETag"])


@pytest.mark.parametrize("tariff", [None, {}, dict.fromkeys(TARIFF), {"cancellation_fee": 5}])
def test_a_new_city_must_be_given_a_tariff(stack, tariff):
    body = {"name": "Free", "currency": "USD", "timezone": "UTC", "tariff": tariff,
            "boundary": square({"lat": 81, "lon": 81})}
    assert stack.operator.put("/v1/cities/free", body).expect(422)["detail"].startswith("tariff")


def test_a_class_has_the_citys_fees_unless_it_sets_its_own(stack):
    premium = {**VAN, "vehicle_class": "premium", "cancellation_fee": 0, "pricing": "upfront"}
    town = stack.operator.new_town({"tariff": {**TARIFF, **FEES}, "class_tariffs": [VAN, premium]})
    path, rider = city_path(stack, town), stack.rider()

    def assert_quoted(fees):
        for own in (VAN, premium):
            ride = rider.ride(town, vehicle_class=own["vehicle_class"])
            quoted = rider.post("/v1/quotes", ride).expect(200)["tariff"]
            assert {**quoted, "vehicle_class": own["vehicle_class"]} == {**fees, **own}

    assert_quoted(FEES)
    city = stack.operator.get(path).expect(200)
    assert city["class_tariffs"] == [VAN, premium]
    city["tariff"]["cancellation_fee"] = 700
    stack.operator.put(path, city).expect(200)
    assert_quoted({**FEES, "cancellation_fee": 700})


def test_a_class_tariff_that_was_stored_whole_prices_as_it_did(stack):
    """0.2.0 stored every default, so a fee that was left out looks like one that was waived."""
    town, rider = stack.operator.new_town({"tariff": {**TARIFF, **FEES}}), stack.rider()
    whole = {**VAN, "pricing": "upfront", "waiting_per_minute": 0, "free_waiting_s": 180,
             "cancellation_fee": 0, "free_cancel_s": 120}
    stack.sql("""LOCK geo.cities; UPDATE geo.cities SET revision = nextval('geo.revisions'),
                 settings = settings || %s WHERE id = %s""",
              json.dumps({"class_tariffs": [whole]}), city_at(stack, town))
    path = city_path(stack, town)
    eventually(lambda: stack.operator.get(path).json["class_tariffs"] == [whole])
    read = stack.operator.get(path)
    assert stack.operator.put(path, read.json).headers["ETag"] == read.headers["ETag"]
    quote = rider.post("/v1/quotes", rider.ride(town, vehicle_class="van")).expect(200)
    assert {**quote["tariff"], "vehicle_class": "van"} == whole


@pytest.mark.parametrize("status", ["searching", "in_progress", "scheduled"])
def test_a_city_stays_while_it_has_a_trip_that_has_not_ended(stack, town, status):
    tomorrow = datetime.datetime.now().astimezone() + datetime.timedelta(days=1)
    trip = (stack.rider().book(town, pickup_at=tomorrow.isoformat()) if status == "scheduled"
            else ride_in(stack, town, status)[2])
    path = city_path(stack, town)
    assert stack.operator.delete(path).refusal == (409, "in_use")
    stack.operator.act(trip, "cancel").expect(200)
    stack.operator.delete(path).expect(204)


def test_a_removed_citys_trips_stay_in_statements(stack, town):
    _, driver, trip = ride_in(stack, town, "completed")
    stack.operator.delete(city_path(stack, town)).expect(204)
    day = datetime.date.fromisoformat(trip["created_at"][:10])
    period = {"city": trip["city"], "from": day, "to": day + datetime.timedelta(days=1)}
    assert driver.get("/v1/statements/me", **period).expect(200)["totals"][0]["completed"] == 1


def test_of_a_booking_and_the_removal_of_its_city_only_the_first_succeeds(stack):
    def race(hold, order):
        town, rider = stack.operator.new_town(), stack.rider()
        path = city_path(stack, town)
        calls = [lambda: rider.post("/v1/ride-requests", rider.ride(town)),
                 lambda: stack.operator.delete(path)]
        return [reply.status for reply in behind_lock(stack, hold, *calls[::order])]

    assert race("LOCK trips.recent_pickups IN SHARE MODE", 1) == [201, 409]
    assert race("LOCK geo.cities IN SHARE MODE", -1) == [204, 422]


def test_a_zone_stays_while_a_flat_fare_names_it(stack, town):
    centre = put_zone(stack, shifted(town, 3000), "centre", "area")
    airport = put_zone(stack, town, flat_fare=7000, flat_fare_zone="centre")
    refusal = stack.operator.delete(centre)
    assert refusal.refusal == (409, "in_use") and "airport" in refusal.json["detail"]

    stack.operator.put(airport, {"flat_fare": 0}).expect(200)
    stack.operator.delete(centre).expect(204)
    stack.operator.put(airport, {"surcharge": 1}).expect(200)
    assert "flat_fare_zone" in stack.operator.put(airport, {"flat_fare": 1}).expect(422)["detail"]


def test_many_edits_of_one_zone_at_once_all_count(stack, town):
    path = put_zone(stack, town)
    changes = {"surcharge": 1, "dropoff_surcharge": 2, "flat_fare": 3, "grace_s": 4}
    at_once([lambda change=change: stack.operator.put(path, dict([change])).expect(200)
             for change in changes.items()])
    assert stack.operator.get(path).expect(200).items() >= changes.items()
