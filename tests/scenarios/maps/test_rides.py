"""A city's map in its quotes, its matching and its meter."""
import datetime

import pytest
from harness.geo import distance_m
from harness.maps import Map, decode_polyline, route
from harness.people import TARIFF
from harness.rides import match_of, offered
from harness.trails import Ride, metered_town
from harness.waiting import eventually


def river_town(stack, town, folder):
    """Two banks, 200 m apart, and a bridge 2 km to the east."""
    drawn = Map(town)
    drawn.street((-2000, 0), (2000, 0), (2000, 200), (-2000, 200), maxspeed=45)
    drawn.load(stack, folder)
    return drawn


def ride(drawn, start, end, **more):
    return {"pickup": drawn.point(start), "dropoff": drawn.point(end), **more}


def test_a_quote_and_its_trip_go_by_the_route(stack, tmp_path):
    drawn = river_town(stack, stack.operator.new_town(travel_factor=1.5), tmp_path)
    rider, across = stack.rider(), ride(drawn, (0, 0), (0, 200))
    quote = rider.post("/v1/quotes", across).expect(200)
    assert (quote["distance_m"], quote["duration_s"], quote["source"]) == (4200, 630, "map")
    assert route(rider, across["pickup"], across["dropoff"])["duration_s"] == 630
    fare = TARIFF["base"] + 4.2 * TARIFF["per_km"] + 10.5 * TARIFF["per_minute"]
    assert quote["fare"]["amount"] == pytest.approx(fare, abs=1)
    trip = rider.post("/v1/ride-requests", {**across, "quote_id": quote["id"]}).expect(201)
    assert (trip["fare"], trip["distance_m"], trip["source"]) == (quote["fare"], 4200, "map")

    far = rider.post("/v1/quotes", ride(drawn, (0, 0), (0, 5000))).expect(200)
    assert far["source"] == "estimate"


@pytest.mark.parametrize("product, across", [("ride", 1), ("ride", 30), ("pool", 30)])
def test_a_car_on_the_same_bank_is_chosen_over_nearer_ones_across_the_river(stack, town, tmp_path,
                                                                            product, across):
    drawn = river_town(stack, town, tmp_path)
    for place in range(across):
        stack.driver(drawn.point((place, 200)))
    along, rider = stack.driver(drawn.point((-900, 0))), stack.rider()
    asked = ride(drawn, (0, 0), (1500, 0), product=product)
    assert 60 < rider.post("/v1/quotes", asked).expect(200)["pickup_eta_s"] < 120
    trip = rider.post("/v1/ride-requests", asked).expect(201)
    assert along.await_offer(trip)["pickup_eta_s"] == pytest.approx(90, abs=1)
    match = match_of(stack, along.take(trip))
    assert (match["travel"], match["pickup_eta_s"]) == ("map", pytest.approx(90, abs=1))


def test_a_car_just_past_the_pickup_is_not_sent_round_the_block(stack, town, tmp_path):
    drawn = Map(town)
    drawn.street((0, 0), (900, 0), (900, 900), (0, 900), (0, 0), oneway="yes")
    drawn.load(stack, tmp_path)
    stack.driver(drawn.point((100, 0)))
    beside = stack.driver(drawn.point((510, 0)))
    trip = stack.rider().post("/v1/ride-requests", ride(drawn, (500, 0), (900, 500))).expect(201)
    assert offered(stack, beside.take(trip)) == [beside.id]


def test_removing_the_map_brings_back_the_estimate(stack, town, tmp_path):
    drawn = river_town(stack, town, tmp_path)
    path, rider = f"/v1/maps/{drawn.city(stack)}", stack.rider()
    assert rider.get(path).expect(200)["street_km"] == 8
    stack.operator.delete(path).expect(200)
    eventually(lambda: rider.post("/v1/quotes", ride(drawn, (0, 0), (0, 200))).json["source"]
               == "estimate")
    assert rider.get(path).status == stack.operator.delete(path).status == 404


def bay_town(stack, folder):
    """The street north goes 1 km out of its way, from 1 km to 2 km north of the centre."""
    drawn = Map(metered_town(stack))
    drawn.street((0, 0), (0, 1000), (500, 1000), (500, 2000), (0, 2000), (0, 3000), maxspeed=45)
    drawn.load(stack, folder)
    return drawn


def ride_with_a_gap(stack, drawn, silent_s):
    """At 10 m/s, with no fixes from 1 km to 2 km north."""
    trip = Ride(stack, drawn.centre, 200 + silent_s)
    trip.send(trip.drive(0, 100) + [trip.fix(100 + silent_s + at_s, 2000 + 10 * at_s)
                                    for at_s in range(0, 101, 10)])
    return trip


def test_the_meter_fills_a_gap_along_the_streets(stack, tmp_path):
    drawn = bay_town(stack, tmp_path)
    trip = ride_with_a_gap(stack, drawn, 170)
    trip.complete()
    meter = trip.await_receipt()["meter"]
    assert (meter["distance_m"], meter["filled_m"]) == pytest.approx((4000, 1000), abs=3)
    gap, = trip.trail()["properties"]["gaps"]
    assert distance_m(decode_polyline(gap["polyline"])[1], drawn.point((500, 1000))) < 1


def test_the_meter_takes_no_way_round_that_the_car_had_no_time_for(stack, tmp_path):
    trip = ride_with_a_gap(stack, bay_town(stack, tmp_path), 60)
    trip.complete()
    assert trip.await_receipt()["meter"]["distance_m"] == pytest.approx(3000, abs=3)
    assert trip.trail()["properties"]["gaps"] == []


def test_a_fix_on_the_wrong_side_of_a_dual_carriageway_costs_no_detour(stack, tmp_path):
    drawn = Map(metered_town(stack))
    drawn.street((0, 0), (0, 3000), (15, 3000), (15, 0), (0, 0), oneway="yes", maxspeed=80)
    drawn.load(stack, tmp_path)
    trip = Ride(stack, drawn.centre, 500)
    trip.send(trip.drive(0, 100) + [trip.fix(400 + at_s, 2000 + 10 * at_s, 13)
                                    for at_s in range(0, 101, 10)])
    trip.complete()
    assert trip.await_receipt()["meter"]["distance_m"] == pytest.approx(3000, abs=10)


def test_without_map_svc_quotes_keep_their_streets_and_a_gap_waits(own_stack, tmp_path):
    stack = own_stack
    drawn = bay_town(stack, tmp_path)
    trip, plain = ride_with_a_gap(stack, drawn, 170), Ride(stack, metered_town(stack), 370)
    plain.send(plain.drive(0, 100) + [plain.fix(270 + at_s, 2000 + 10 * at_s)
                                      for at_s in range(0, 101, 10)])
    stack.kill("map-svc")
    later = datetime.datetime.now(datetime.timezone.utc) + datetime.timedelta(days=2)
    asked = ride(drawn, (0, 0), (0, 3000), pickup_at=later.isoformat())
    assert stack.rider().post("/v1/quotes", asked).expect(200)["distance_m"] == 4000
    trip.complete()
    plain.complete()
    assert plain.await_receipt()["meter"]["distance_m"] == pytest.approx(3000, abs=3)
    assert trip.receipt().refusal == (409, "fare_pending")
    stack.up()
    assert trip.await_receipt()["meter"]["distance_m"] == pytest.approx(4000, abs=3)
