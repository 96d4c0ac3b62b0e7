"""Nobody is billed for what did not happen: steps are checked against where the car is."""
import datetime
import time

import pytest

from harness.people import TARIFF, shifted
from harness.rides import assign, idle_driver, let_pass, receipt_of, ride_in, set_online, unix_time
from harness.trails import Ride, metered_town
from harness.waiting import eventually
from harness.zones import put_zone

FEES = {"waiting_per_minute": 60, "cancellation_fee": 400}
VAN = {"vehicle_class": "van", **{name: 2 * rate for name, rate in TARIFF.items()}}


def town_with_fees(stack):
    return stack.operator.new_town({"tariff": {**TARIFF, **FEES}}, no_show_s=0)


def far_driver(stack, town, **booking):
    """A rider, and a driver who has accepted their trip from 2.8 km away."""
    rider, driver = stack.rider(), stack.driver(shifted(town, east_m=2800))
    return rider, driver, driver.take(rider.book(town, **booking))


def quote(stack, town, **fields):
    rider = stack.rider()
    return rider.post("/v1/quotes", rider.ride(town, **fields)).expect(200)


@pytest.mark.parametrize("product", ["ride", "pool"])
def test_a_driver_who_is_elsewhere_cannot_arrive_or_start(stack, town, product):
    _, driver, trip = far_driver(stack, town, product=product)
    refused = driver.act(trip, "arrive")
    assert refused.refusal == (409, "not_at_pickup") and "2800 m" in refused.json["detail"]
    driver.report(shifted(town, east_m=250))
    driver.act(trip, "arrive").expect(200)
    driver.report(shifted(town, east_m=2800))
    assert driver.act(trip, "start").refusal == (409, "not_at_pickup")
    driver.report(shifted(town, 500))  # The driver pulled away before pressing the button.
    driver.act(trip, "start").expect(200)


def test_an_operator_overrules_a_wrong_position(stack, town):
    rider, driver, trip = far_driver(stack, town)
    assert stack.operator.act(trip, "arrive").expect(200)["status"] == "arrived"
    driver.act(trip, "start").expect(200)
    assert driver.act(trip, "complete").expect(200)["fare"] == trip["fare"]


def test_the_riders_pin_overrules_a_wrong_position(stack, town):
    rider, driver, trip = far_driver(stack, town, pin=True)
    driver.step(trip, "arrive").expect(200)
    driver.report(shifted(town, east_m=2800))
    driver.act(trip, "start", {"code": rider.trip(trip)["code"]}).expect(200)


def test_a_poor_fix_strands_nobody_and_earns_no_fee(stack):
    town = town_with_fees(stack)
    for action in ("no-show", "start"):
        rider, driver, trip = far_driver(stack, town)
        driver.report(accuracy_m=3000)
        driver.act(trip, "arrive").expect(200)
        let_pass(stack, trip, 1200)
        after = driver.act(trip, action).expect(200)
        assert "cancellation_fee" not in after and after["fare"] == trip["fare"]
        set_online(driver, False)


def test_a_false_arrival_does_not_make_a_late_driver_punctual(stack):
    rider, driver, trip = far_driver(stack, town_with_fees(stack))
    driver.report(accuracy_m=3000)
    driver.act(trip, "arrive").expect(200)
    let_pass(stack, trip, 3600)
    assert "cancellation_fee" not in rider.act(trip, "cancel").expect(200)


@pytest.mark.parametrize("east_m, owed", [(100, {"cancellation": 400}), (2800, {})])
def test_a_no_show_costs_only_if_the_car_stayed(stack, east_m, owed):
    town = town_with_fees(stack)
    rider, driver, trip = far_driver(stack, town)
    driver.step(trip, "arrive").expect(200)
    driver.report(shifted(town, east_m=east_m))
    driver.act(trip, "no-show").expect(200)
    assert receipt_of(rider, trip) == owed


def look_at(stack, trip):
    """Brings the timer's next look at the car forward, and waits for it."""
    stack.sql("UPDATE trips.trips SET deadline_at = now(), heard_at = NULL WHERE id = %s",
              trip["id"])
    eventually(lambda: stack.sql("SELECT heard_at FROM trips.trips WHERE id = %s",
                                 trip["id"])[0][0])


def test_waiting_begins_anew_for_a_car_that_left_and_came_back(stack):
    town = town_with_fees(stack)
    _, driver, trip = far_driver(stack, town)
    driver.step(trip, "arrive").expect(200)
    let_pass(stack, trip, 1200)
    for east_m in (1100, 0):
        driver.report(shifted(town, east_m=east_m))
        look_at(stack, trip)
    assert driver.act(trip, "start").expect(200)["fare"] == trip["fare"]


@pytest.mark.parametrize("steps", [(), ("arrive",)], ids=["before arriving", "after"])
def test_canceling_is_free_when_the_car_is_driving_away(stack, steps):
    town = town_with_fees(stack)
    rider, driver, trip = far_driver(stack, town)
    for step in steps:
        driver.step(trip, step).expect(200)
    let_pass(stack, trip, 200)
    driver.report(shifted(town, east_m=4000))
    look_at(stack, trip)
    assert "cancellation_fee" not in rider.act(trip, "cancel").expect(200)


def test_a_car_that_was_parked_at_the_drop_off_all_along_earns_no_fare(stack, town):
    rider, driver = stack.rider(), stack.driver(shifted(town, 3000))
    trip = driver.take(rider.book(town))
    driver.report(accuracy_m=1600)
    for action in ("arrive", "start"):
        driver.act(trip, action).expect(200)
    driver.report()
    assert driver.act(trip, "complete").expect(200)["fare"]["amount"] == TARIFF["minimum"]


def test_an_early_end_counts_after_an_operator_has_overruled_the_phone(stack, town):
    rider, driver, trip = far_driver(stack, town)
    for action in ("arrive", "start"):
        stack.operator.act(trip, action).expect(200)
    let_pass(stack, trip, 30)
    driver.post("/v1/locations", [{**shifted(town, 10 * at_s), "at": time.time() - 29 + at_s}
                                  for at_s in range(30)]).expect(200)
    assert driver.act(trip, "complete").expect(200)["fare"]["amount"] == TARIFF["minimum"]


def test_a_meter_that_ran_for_no_time_bills_no_distance(stack):
    town, rider, driver = metered_town(stack), stack.rider(), idle_driver(stack)
    trip = rider.book(town, dropoff=shifted(town, 400_000))
    assign(stack, trip, driver).expect(200)
    for action in ("arrive", "start", "complete"):
        driver.act(trip, action).expect(200)
    meter = rider.get(f"/v1/trips/{trip['id']}/receipt").expect(200)["meter"]
    assert meter["distance_m"] <= 33 * (meter["duration_s"] + 1)


def test_fixes_a_millisecond_apart_cannot_wind_the_meter_on(stack):
    ride = Ride(stack, metered_town(stack), lasted_s=20)
    ride.send([ride.fix(19 + step / 1000, 34 * step) for step in range(500)])
    ride.complete()
    meter = ride.receipt().json["meter"]
    assert meter["distance_m"] <= 56 * (meter["duration_s"] + 1)


@pytest.mark.parametrize("flat_fare", [None, 7000])
def test_a_fixed_fare_that_ends_early_is_priced_by_the_way_driven(stack, flat_fare):
    town = stack.operator.new_town({"tariff": {**TARIFF, "minimum": 0}})
    put_zone(stack, shifted(town, 3000), "fair", "area", dropoff_surcharge=500,
             **{"flat_fare": flat_fare} if flat_fare else {})
    ride = Ride(stack, town, 30, stack.driver(town))
    ride.send(ride.drive(0, 30))
    done, receipt = ride.complete(), ride.receipt().json
    assert receipt["ended_early"]["booked_fare"] == ride.trip["fare"]["amount"]
    assert "ended early, after 300 m" in receipt["note"]
    lines = receipt_of(ride.rider, done)
    assert lines == {"base": 250, "distance": 45, "time": lines["time"]} and lines["time"] < 60


def test_a_metered_ride_pays_the_surcharge_of_where_it_ended(stack):
    town = metered_town(stack)
    put_zone(stack, shifted(town, 3000), "fair", "area", dropoff_surcharge=500)
    put_zone(stack, shifted(town, east_m=4000), "port", "area", dropoff_surcharge=70)
    ride = Ride(stack, town, 400)
    ride.send([ride.fix(at_s, 0, 10 * at_s) for at_s in range(0, 401, 10)])
    assert receipt_of(ride.rider, ride.complete())["surcharge"] == 70


def test_an_up_front_ride_that_goes_nowhere_costs_the_minimum(stack, town):
    ride = Ride(stack, town, 0, stack.driver(town))
    assert ride.complete()["fare"]["amount"] == TARIFF["minimum"] < ride.trip["fare"]["amount"]


@pytest.mark.parametrize("end", ["at the drop-off", "as far another way", "with its GPS dead"])
def test_an_up_front_fare_stands_when_the_ride_ends(stack, town, end):
    ride = Ride(stack, town, 400, stack.driver(town))
    ride.send({"at the drop-off": [*ride.drive(0, 300), ride.fix(400, 3000)],
               "as far another way": [ride.fix(at_s, 0, 12 * at_s) for at_s in range(0, 401, 10)],
               "with its GPS dead": ride.drive(0, 30)}[end])
    assert ride.complete()["fare"] == ride.trip["fare"]
    assert "ended_early" not in ride.receipt().json


def test_an_early_end_never_costs_more_than_the_quote(stack, town):
    ride = Ride(stack, town, 7200, stack.driver(town))
    ride.send([ride.fix(at_s, 0) for at_s in range(0, 7201, 60)])
    assert ride.complete()["fare"] == ride.trip["fare"]


def test_an_operator_can_bill_the_quote_for_a_receiver_that_froze(stack):
    ride = Ride(stack, metered_town(stack), 300)
    ride.send([ride.fix(at_s, 0) for at_s in range(0, 301, 10)])
    assert ride.driver.act(ride.trip, "complete", {"as_quoted": True}).status == 422
    done = stack.operator.act(ride.trip, "complete", {"as_quoted": True}).expect(200)
    assert done["fare"] == ride.trip["fare"]


def complete_late(ride, at_s, fixes=None):
    """Unless the fixes are given, the car has driven due north for 600 s."""
    ride.send(fixes or ride.drive(0, 600))
    at = datetime.datetime.fromtimestamp(ride.began + at_s, datetime.timezone.utc)
    ride.driver.act(ride.trip, "complete", {"dropped_off_at": at.isoformat()}).expect(200)
    return ride.await_receipt()


def test_a_complete_that_was_held_up_bills_only_the_ride(stack):
    ride = Ride(stack, metered_town(stack), 600)
    meter = complete_late(ride, 301)["meter"]
    assert (meter["distance_m"], ride.distance_m(), meter["duration_s"]) == (3000, 3000, 301)
    assert unix_time(meter["dropped_off_at"]) == pytest.approx(ride.began + 301, abs=0.01)


def test_a_ride_that_ended_early_did_so_though_the_car_went_on_to_the_drop_off(stack, town):
    ride = Ride(stack, town, 300, stack.driver(town))
    at_the_drop_off_now = ride.fix(time.time() - ride.began, 3000)
    receipt = complete_late(ride, 101, [*ride.drive(0, 300), at_the_drop_off_now])
    assert receipt["meter"]["distance_m"] == 1000 and "ended_early" in receipt


@pytest.mark.parametrize("north_m, way_m", [(1500, 300 + 1200 * 1.3), (2700, 300 + 2700 * 1.3)])
def test_the_first_fix_after_a_garage_can_show_that_the_ride_fell_short(stack, north_m, way_m):
    ride = Ride(stack, metered_town(stack), 600)
    after = [ride.fix(at_s, north_m) for at_s in range(300, 600, 10)]
    meter = complete_late(ride, 280, ride.drive(0, 30) + after)["meter"]
    assert meter["distance_m"] == pytest.approx(way_m, rel=0.1)


@pytest.mark.parametrize("at_s", [-3600, 7200])
def test_a_drop_off_time_from_a_wrong_clock_is_ignored(stack, at_s):
    meter = complete_late(Ride(stack, metered_town(stack), 600), at_s)["meter"]
    assert meter["distance_m"] == pytest.approx(6000, abs=10) and 600 <= meter["duration_s"] < 660


def test_an_operator_is_told_of_a_drop_off_before_the_start(stack, town):
    _, _, trip = ride_in(stack, town, "in_progress")
    refusal = stack.operator.act(trip, "complete", {"dropped_off_at": "2020-01-01T00:00:00Z"})
    assert [fault["field"] for fault in refusal.expect(422)["errors"]] == ["dropped_off_at"]


def test_a_trip_left_open_overnight_is_not_billed_for_the_night(stack):
    ride = Ride(stack, metered_town(stack), 36000)
    ride.send(ride.drive(0, 300))
    stack.operator.act(ride.trip, "complete").expect(200)
    assert ride.receipt().json["meter"] == {
        "distance_m": 3000, "duration_s": 600, "distance_from": "trail"}


def test_a_party_too_large_for_a_car_pays_the_vans_tariff(stack):
    town = stack.operator.new_town({"class_tariffs": [VAN]})
    assert quote(stack, town, seats=6)["fare"] == quote(stack, town, vehicle_class="van")["fare"]
    assert quote(stack, town, seats=4)["tariff"]["base"] == TARIFF["base"]


def test_a_flat_fare_follows_the_class(stack):
    town = stack.operator.new_town({"class_tariffs": [VAN]})
    put_zone(stack, shifted(town, 3000), "fair", "area", flat_fare=7000)
    asked = [{}, {"vehicle_class": "comfort"}, {"vehicle_class": "van"}, {"seats": 5}]
    assert [quote(stack, town, **fields)["fare"]["amount"] for fields in asked] == [
        7000, 7000, 14000, 14000]


@pytest.mark.parametrize("fields, is_cheaper", [
    ({"seats": 3}, True), ({"seats": 4}, False), ({"seats": 6}, False),
    ({"seats": 4, "vehicle_class": "van"}, True), ({"vehicle_class": "motorbike"}, False)])
def test_a_ride_that_nobody_can_share_has_no_discount(stack, town, fields, is_cheaper):
    alone, pooled = quote(stack, town, **fields), quote(stack, town, product="pool", **fields)
    assert (pooled["fare"] != alone["fare"]) == is_cheaper


def test_only_a_trips_own_fixes_are_stored(stack):
    ride = Ride(stack, lasted_s=100)
    at_home = [{"lat": 12.5, "lon": 12.5, "at": time.time() - age_s} for age_s in (86400, 130)]
    ride.send([*at_home, *ride.drive(0, 50)])
    ride.complete()
    ride_in(stack, ride.town, "accepted", ride.driver)
    let_pass(stack, ride.driver.get("/v1/trips/current").json, 0)
    ride.send([*at_home, *ride.drive(60, 80)])
    assert ride.distance_m() == 800
    stored = "SELECT lat FROM geo.trails, geo.trail_fixes(fixes) WHERE driver_id = %s"
    assert (12.5,) not in eventually(
        lambda: len(rows := stack.sql(stored, ride.driver.id)) >= 9 and rows)
