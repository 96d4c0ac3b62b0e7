"""Up-front and metered fares, fees, what zones add, receipts, and the pickup PIN."""
import json
import random
import time

import pytest

from harness.market import new_sale, order
from harness.people import TARIFF, box, shifted
from harness.rides import assign, idle_driver, let_pass, receipt_of, ride_in, set_online
from harness.waiting import at_once, eventually
from harness.zones import put_zone

FEES = {"waiting_per_minute": 60, "cancellation_fee": 400}


def town_with(stack, dispatch=None, **tariff):
    return stack.operator.new_town({"tariff": {**TARIFF, **tariff}}, **dispatch or {})


def drive(stack, trip, driver=None):
    """Returns the trip, completed."""
    driver = driver or idle_driver(stack)
    assign(stack, trip, driver).expect(200)
    return [driver.act(trip, action).expect(200) for action in ("arrive", "start", "complete")][-1]


def receipt(person, trip):
    return person.get(f"/v1/trips/{trip['id']}/receipt")


def test_an_up_front_fare_stands_however_long_the_ride_takes(stack, town):
    rider, driver, trip = ride_in(stack, town, "in_progress")
    assert receipt(rider, trip).refusal == (409, "wrong_status")
    let_pass(stack, trip, 3600)
    assert driver.act(trip, "complete").expect(200)["fare"] == trip["fare"]
    lines = receipt_of(rider, trip)
    assert list(lines) == ["base", "distance", "time"]
    assert sum(lines.values()) == trip["fare"]["amount"]
    assert receipt_of(driver, trip) == receipt_of(stack.operator, trip) == lines
    assert receipt(stack.rider(), trip).status == receipt(stack.driver(), trip).status == 404


def test_a_metered_fare_goes_by_the_trail_and_the_clock(stack):
    town = town_with(stack, pricing="metered")
    rider, driver, trip = ride_in(stack, town, "in_progress")
    let_pass(stack, trip, 600)
    began = time.time() - 590
    driver.post("/v1/locations", [{**shifted(town, 100 * step), "at": began + 11.6 * step}
                                  for step in range(51)]).expect(200)
    assert driver.act(trip, "complete", {"meter": {"distance_m": 99000}}).status == 422
    done = driver.act(trip, "complete", key="end").expect(200)
    assert driver.act(trip, "complete", key="end").expect(200) == done

    meter = receipt(rider, trip).json["meter"]
    assert (meter["distance_m"], meter["distance_from"]) == (5000, "trail")
    assert 600 <= meter["duration_s"] < 660
    lines = receipt_of(rider, trip)
    assert lines == {"base": 250, "distance": 750, "time": round(meter["duration_s"] * 40 / 60)}
    payment = rider.post("/v1/payments", {"trip_id": trip["id"]}).expect(201)
    assert payment["amount"] == done["fare"]["amount"] == sum(lines.values())


def test_a_meter_without_a_trail_takes_the_quoted_distance_if_there_was_time_for_it(stack):
    rider, driver, trip = ride_in(stack, town_with(stack, pricing="metered"), "in_progress")
    let_pass(stack, trip, 600)
    driver.act(trip, "complete").expect(200)
    meter = receipt(rider, trip).json["meter"]
    assert (meter["distance_m"], meter["distance_from"]) == (trip["distance_m"], "estimate")


def test_a_class_has_its_own_tariff_and_a_trip_keeps_the_one_it_was_booked_under(stack):
    van = {"vehicle_class": "van", "base": 2000, "per_km": 0, "per_minute": 0, "minimum": 0}
    town, rider = stack.operator.new_town({"class_tariffs": [van]}), stack.rider()
    quotes = [rider.post("/v1/quotes", rider.ride(town, vehicle_class=name)).expect(200)
              for name in ("van", "comfort", None)]
    assert [quote["tariff"]["base"] for quote in quotes] == [2000, 250, 250]

    trip, driver = rider.book(town, vehicle_class="van"), stack.driver()
    path = f"/v1/cities/{trip['city']}"
    city = {"name": "Testville", "currency": "USD", "timezone": "UTC", "tariff": TARIFF}
    assert "at most once" in stack.operator.put(path, {**city, "class_tariffs": [van, van]}).text
    stack.operator.put(path, {"class_tariffs": []}).expect(200)
    set_online(driver, **{"class": "van"})
    assert receipt_of(rider, drive(stack, trip, driver)) == {"base": 2000}


def test_the_command_sets_a_citys_meter_and_fees(stack, tmp_path):
    file = tmp_path / "city.geojson"
    file.write_text(json.dumps(box(70, 70, 70.1, 70.1)))
    result = stack.flagfall(
        "city", "import", "metered", file, "--currency=EUR", "--timezone=UTC", "--base=1",
        "--per-km=2", "--per-minute=3", "--minimum=4", "--pricing=metered",
        "--waiting-per-minute=60", "--cancellation-fee=400")
    assert result.returncode == 0, result.stderr
    tariff = stack.operator.get("/v1/cities/metered").expect(200)["tariff"]
    assert {"pricing": "metered", **FEES}.items() <= tariff.items()


@pytest.mark.parametrize("waited_s, least, most", [(100, 0, 0), (300, 120, 150)])
def test_waiting_costs_only_past_the_free_time(stack, waited_s, least, most):
    rider, driver, trip = ride_in(stack, town_with(stack, **FEES), "arrived")
    let_pass(stack, trip, waited_s)
    driver.act(trip, "start").expect(200)
    done = driver.act(trip, "complete").expect(200)
    fee = receipt_of(rider, trip).get("waiting", 0)
    assert least <= fee <= most and done["fare"]["amount"] == trip["fare"]["amount"] + fee


@pytest.mark.parametrize("status, after_s, who, action, is_charged", [
    ("searching", 200, "rider", "cancel", False),
    ("accepted", 60, "rider", "cancel", False),
    ("accepted", 200, "rider", "cancel", True),
    ("accepted", 1000, "rider", "cancel", False),  # The driver is late.
    ("arrived", 1000, "rider", "cancel", True),
    ("arrived", 200, "operator", "cancel", False),
    ("arrived", 400, "driver", "no-show", True),
])
def test_who_pays_a_cancellation_fee(stack, status, after_s, who, action, is_charged):
    rider, driver, trip = ride_in(stack, town_with(stack, **FEES), status)
    let_pass(stack, trip, after_s)
    people = {"rider": rider, "driver": driver, "operator": stack.operator}
    people[who].act(trip, action).expect(200)
    assert receipt_of(rider, trip) == ({"cancellation": 400} if is_charged else {})
    payment = rider.post("/v1/payments", {"trip_id": trip["id"]})
    assert payment.json["amount"] == 400 if is_charged else payment.refusal == (409, "nothing_due")


def test_a_driver_past_the_time_foretold_can_be_canceled_for_nothing(stack):
    town, rider = town_with(stack, **FEES), stack.rider()
    trip = stack.driver(town).take(rider.book(town))
    let_pass(stack, trip, 500)
    assert "cancellation_fee" not in rider.act(trip, "cancel").expect(200)


def test_zones_add_surcharges_and_a_flat_fare_stops_the_meter(stack):
    town, rider = town_with(stack, pricing="metered"), stack.rider()
    put_zone(stack, town, "station", "area", surcharge=125, dropoff_surcharge=9)
    put_zone(stack, shifted(town, 3000), "fair", "area", surcharge=9, dropoff_surcharge=50)
    metered, driver = rider.book(town), idle_driver(stack)
    assign(stack, metered, driver).expect(200)
    for action in ("arrive", "start"):
        driver.act(metered, action).expect(200)
    let_pass(stack, metered, 600)
    driver.act(metered, "complete").expect(200)
    named = [(line["name"], line["amount"]) for line in receipt(rider, metered).json["lines"]
             if line["kind"] == "surcharge"]
    assert (metered["pricing"], named) == ("metered", [("Station", 125), ("Fair", 50)])

    put_zone(stack, shifted(town, 3000), "fair", "area", flat_fare=7000, flat_fare_zone="station",
             dropoff_surcharge=0)
    flat = rider.book(town)
    assert (flat["pricing"], flat["fare"]["amount"]) == ("upfront", 7125)
    assert receipt_of(rider, drive(stack, flat)) == {"flat_fare": 7000, "surcharge": 125}


@pytest.mark.parametrize("currency, total", [("VND", "12345"), ("USD", "123.45"),
                                             ("KWD", "12.345")])
def test_receipts_add_up_to_the_quote_in_every_kind_of_currency(stack, currency, total):
    chance, rider, driver = random.Random(currency), stack.rider(), idle_driver(stack)
    tariff = {"base": 333, "per_km": 777, "per_minute": 101, "minimum": 12345}
    town = stack.operator.new_town({"currency": currency, "tariff": tariff})
    assert receipt(rider, drive(stack, rider.book(town), driver)).json["total_decimal"] == total
    for product in 3 * ("ride", "pool"):
        trip = rider.book(town, product=product, dropoff=shifted(town, chance.uniform(5e3, 5e4)))
        assert sum(receipt_of(rider, drive(stack, trip, driver)).values()) == trip["fare"]["amount"]


def test_an_issued_receipt_does_not_follow_the_terms_that_it_was_worked_out_from(stack, town):
    rider, _, trip = ride_in(stack, town, "completed")
    issued = receipt(rider, trip).expect(200)
    stack.sql("""UPDATE trips.trips SET billing = jsonb_set(billing, '{tariff,base}', '99999'),
                     ride = ride || '{"distance_m": 1, "surge": 3}' WHERE id = %s""", trip["id"])
    assert receipt(rider, trip).json == issued
    stored = stack.sql("SELECT kind, amount FROM trips.receipt_lines WHERE trip_id = %s"
                       " ORDER BY number", trip["id"])
    assert stored == [(line["kind"], line["amount"]) for line in issued["lines"]]


def test_a_voucher_comes_off_what_the_meter_says_and_never_below_nothing(stack):
    town, rider = town_with(stack, pricing="metered", per_km=0, minimum=0), stack.rider()
    code = order(rider, new_sale(stack, price=0, voucher_amount=400)).json["passes"][0]["code"]
    eventually(lambda: stack.sql("SELECT 1 FROM trips.vouchers WHERE code = %s", code))
    trip = rider.book(town, voucher=code)
    done = drive(stack, trip)
    assert trip["discount"] == 400 > done["discount"] and done["fare"]["amount"] == 0
    assert receipt_of(rider, trip)["voucher"] == -done["discount"]


def wrong_codes(trip, count):
    return [f"{(int(trip['code']) + 1 + i) % 10000:04}" for i in range(count)]


def test_a_ride_with_a_pin_starts_only_by_a_code_that_the_driver_is_never_shown(stack, town):
    rider, driver = stack.rider(), stack.driver(town)
    trip = rider.book(town, pin=True)
    shown = [driver.await_offer(trip), driver.take(trip, "arrive"), driver.trip(trip),
             driver.state(), driver.events(trip), driver.report(), driver.get("/v1/trips").json,
             driver.get("/v1/trips/current").json]
    assert shown[0]["pin"] and f'"{trip["code"]}"' not in json.dumps(shown)
    assert driver.act(trip, "start").refusal == (422, "wrong_code")
    for code in 2 * wrong_codes(trip, 4):
        assert driver.act(trip, "start", {"code": code}).refusal == (422, "wrong_code")
    driver.act(trip, "start", {"code": trip["code"]}).expect(200)
    driver.act(trip, "complete").expect(200)


def test_five_tries_lock_a_pin_until_another_driver_comes(stack):
    rider, driver, trip = ride_in(stack, town_with(stack, {"pin": True}), "arrived")
    replies = at_once([lambda code=code: driver.act(trip, "start", {"code": code})
                       for code in wrong_codes(trip, 8)])
    assert sorted(reply.status for reply in replies) == 3 * [409] + 5 * [422]
    assert driver.act(trip, "start", {"code": trip["code"]}).refusal == (409, "code_locked")
    driver.act(trip, "cancel").expect(200)
    other = idle_driver(stack)
    assign(stack, trip, other).expect(200)
    other.act(trip, "arrive").expect(200)
    other.act(trip, "start", {"code": trip["code"]}).expect(200)
