"""Who is offered a trip, and when."""
import pytest

from harness.people import box, city_body, shifted
from harness.rides import await_round, match_of, offered, set_online, statuses, unix_time
from harness.waiting import eventually


def fleet(stack, town, *distances_m):
    return [stack.driver(shifted(town, east_m=distance_m)) for distance_m in distances_m]


def ids(drivers):
    return [driver.id for driver in drivers]


def test_direct_goes_to_one_driver_at_a_time_nearest_first(stack, town):
    far, near, middle = fleet(stack, town, 900, 100, -500)
    trip = stack.rider().book(town)
    offer = near.await_offer(trip)
    await_round(stack)
    assert offered(stack, trip) == [near.id]

    assert near.answer(offer, "decline").expect(200)["status"] == "declined"
    assert near.answer(offer).refusal == (409, "offer_answered")
    middle.answer(middle.await_offer(trip), "decline").expect(200)
    assert far.take(trip)["version"] == 2
    assert offered(stack, trip) == ids([near, middle, far])


def test_an_unanswered_offer_passes_to_the_next_driver(stack):
    town = stack.operator.new_town(offer_s=1)
    near, far = fleet(stack, town, 100, 900)
    trip = stack.rider().book(town)
    eventually(lambda: offered(stack, trip) == [near.id, far.id])
    (offer_id,), = stack.sql("SELECT id FROM trips.offers WHERE driver_id = %s", near.id)
    for action in ("accept", "decline"):
        assert near.answer({"id": offer_id}, action).refusal == (409, "offer_expired")
    eventually(lambda: near.report()["offers"] == [])


def test_nearest_first_reserves_a_driver_for_the_older_trip(stack):
    town = stack.operator.new_town(policy="nearest")
    older, newer = stack.rider().book(shifted(town, 2000)), stack.rider().book(town)
    driver = stack.driver(town)
    offer = driver.await_offer(older)
    await_round(stack)
    assert offered(stack, newer) == []
    driver.answer(offer, "decline").expect(200)
    driver.take(newer)


@pytest.mark.parametrize("policy, reasons", [("assignment", ["best_overall", "nearest"]),
                                             ("nearest", ["nearest", "nearest_left"])])
def test_a_round_weighs_everybodys_wait_and_the_history_says_why(stack, policy, reasons):
    """The first rider's nearest car is the only one that is near the second."""
    town = stack.operator.new_town(policy=policy, radius_m=5000)
    riders = [stack.rider(), stack.rider()]
    trips = [riders[0].book(town), riders[1].book(shifted(town, 1000))]
    await_round(stack)  # or the round that is frozen might have read only the first trip
    with stack.frozen("dispatch-svc"):
        south, north = stack.driver(shifted(town, -600)), stack.driver(shifted(town, 400))
    takers = [south, north] if policy == "assignment" else [north, south]
    offers = [driver.await_offer(trip) for driver, trip in zip(takers, trips)]
    for driver, offer in zip(takers, offers):
        driver.answer(offer).expect(200)

    matches = [match_of(stack, trip) for trip in trips]
    assert matches[0]["reason"] == reasons[0] and matches[0]["candidates"] == 2
    assert matches[1]["reason"] == reasons[1]
    assert (matches[0]["pickup_eta_s"] > matches[0]["nearest_eta_s"]) == (policy == "assignment")
    assert all("match" not in event for event in riders[0].events(trips[0]))


def test_a_rider_who_has_waited_long_goes_before_a_nearer_newcomer(stack):
    town = stack.operator.new_town(search_s=3600)
    older, _ = stack.rider().book(shifted(town, 1500)), stack.rider().book(town)
    stack.sql("UPDATE trips.trips SET status_since = now() - interval '50 min' WHERE id = %s",
              older["id"])
    await_round(stack)
    stack.driver(town).take(older)


def test_a_crowd_at_one_kerb_gets_a_driver_each(stack, town):
    trips = [stack.rider().book(town) for _ in range(15)]
    drivers = fleet(stack, town, *range(100, 1600, 100))
    offers = [eventually(lambda: driver.state()["offers"]) for driver in drivers]
    assert sorted(offer["trip_id"] for offer, in offers) == [trip["id"] for trip in trips]


def test_grab_goes_to_the_nearest_several_and_then_to_the_next(stack):
    town = stack.operator.new_town(mode="grab", grab_size=3)
    drivers = fleet(stack, town, 100, 200, 300, 400, 500)
    trip = stack.rider().book(town)
    offers = [driver.await_offer(trip) for driver in drivers[:3]]
    assert offered(stack, trip) == ids(drivers[:3])
    for driver, offer in zip(drivers, offers):
        driver.answer(offer, "decline").expect(200)
    drivers[4].take(trip)
    assert offered(stack, trip) == ids(drivers)


def test_in_grab_a_driver_holds_up_to_five_offers(stack):
    town = stack.operator.new_town(mode="grab")
    driver = stack.driver(town)
    trips = [stack.rider().book(town) for _ in range(6)]
    await_round(stack)
    offers = driver.state()["offers"]
    assert [offer["trip_id"] for offer in offers] == [trip["id"] for trip in trips[:5]]

    driver.answer(offers[2]).expect(200)
    assert driver.state()["offers"] == []
    assert driver.answer(offers[0]).refusal == (409, "driver_busy")


def test_the_radius_widens_up_to_its_limit(stack):
    town = stack.operator.new_town(radius_m=500, max_radius_m=4500, search_s=5, mode="grab")
    reachable, _ = fleet(stack, town, 2500, 4600)
    rider = stack.rider()
    trip = rider.book(town)
    offer = reachable.await_offer(trip)
    # Half of the widening takes a fifth of the search.
    assert unix_time(offer["expires_at"]) - 15 - unix_time(trip["created_at"]) >= 0.99
    reachable.answer(offer, "decline").expect(200)
    rider.await_status(trip, "expired")
    assert offered(stack, trip) == [reachable.id]


def test_a_search_expires_but_an_open_offer_keeps_its_whole_window(stack):
    town = stack.operator.new_town(search_s=3, offer_s=60)
    rider, driver = stack.rider(), stack.driver(town)
    trip = rider.book(town)
    offer = driver.await_offer(trip)
    later = stack.rider().book(town)

    stack.operator.await_status(later, "expired")
    last = stack.operator.events(later)[-1]
    assert last["actor"] == "timer"
    assert unix_time(last["at"]) - unix_time(later["created_at"]) >= 2.999
    driver.answer(offer).expect(200)
    assert statuses(rider, trip) == ["searching", "accepted"]


def test_rider_and_driver_either_side_of_greenwich_match(stack):
    park = city_body(box(51.47, -0.01, 51.48, 0.01))
    stack.operator.put("/v1/cities/greenwich-park", park).expect(201)
    for from_another_test in stack.operator.nearby_ids({"lat": 51.4779, "lon": 0}):
        set_online(stack.driver(name=from_another_test), False)
    trips = []
    for lon in (0.0005, -0.0005):
        driver = stack.driver({"lat": 51.4779, "lon": lon})
        trip = stack.rider().book({"lat": 51.4779, "lon": -lon})
        assert driver.await_offer(trip)["pickup_distance_m"] == 69
        trips.append(driver.take(trip))
    for trip in trips:
        stack.operator.act(trip, "cancel").expect(200)
    stack.operator.delete("/v1/cities/greenwich-park").expect(204)


@pytest.mark.parametrize("has_neighbour", [True, False])
def test_the_nearest_driver_may_be_over_the_border(stack, town, has_neighbour):
    lat, edge = town["lat"], town["lon"] + 0.1
    if has_neighbour:
        neighbour = city_body(box(lat - 0.1, edge, lat + 0.1, edge + 0.1), mode="grab")
        stack.operator.put("/v1/cities/over-the-border", neighbour).expect(201)
    pickup = shifted({"lat": lat, "lon": edge}, east_m=-100)
    _, foreigner = fleet(stack, pickup, -400, 300)
    place = foreigner.get("/v1/places", **foreigner.at).expect(200)
    assert place["city"] == ("over-the-border" if has_neighbour else None)

    trip = foreigner.take(stack.rider().book(pickup))
    assert trip["city"].startswith("town-")
    assert offered(stack, trip) == [foreigner.id]


@pytest.mark.parametrize("needs, wrong, right", [
    ({}, {"class": "motorbike"}, {"class": "van"}),
    ({"vehicle_class": "motorbike"}, {"class": "standard"}, {"class": "motorbike", "seats": 1}),
    ({"vehicle_class": "comfort"}, {"class": "premium"}, {"class": "comfort"}),
    ({"seats": 10}, {"seats": 9}, {"seats": 10}),
    ({"features": ["wheelchair", "pets"]}, {"features": ["pets", "electric"]},
     {"features": ["pets", "electric", "wheelchair"]}),
])
def test_only_a_suitable_vehicle_is_offered_the_trip(stack, town, needs, wrong, right):
    near, far = fleet(stack, town, 100, 900)
    set_online(near, **wrong)
    set_online(far, **right)
    trip = far.take(stack.rider().book(town, **needs))
    assert offered(stack, trip) == [far.id]
    assert trip["vehicle"] == far.state()["vehicle"]


def test_nobody_gets_their_own_ride(stack, town):
    other, = fleet(stack, town, 900)
    oneself = stack.driver(town)
    trip = stack.rider(oneself.id).book(town)
    other.await_offer(trip)
    assert offered(stack, trip) == [other.id]
    reply = stack.operator.act(trip, "assign", {"driver_id": oneself.id})
    assert reply.refusal == (409, "driver_unavailable")
