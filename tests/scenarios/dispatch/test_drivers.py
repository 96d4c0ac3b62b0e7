"""Drivers' own state, and why an offer never rests on Redis's copy of it."""
from harness.locks import holding
from harness.people import shifted
from harness.rides import assign, await_round, offered, ride_in, set_online
from harness.waiting import eventually


def test_a_driver_is_online_in_a_default_car_until_they_say_otherwise(stack):
    driver = stack.driver()
    default = driver.state()
    assert default["online"]
    assert default["vehicle"] == {"class": "standard", "seats": 4, "features": []}
    assert stack.operator.get(f"/v1/drivers/{driver.id}").expect(200) == default

    van = {"class": "van", "seats": 8, "features": ["wheelchair"], "plate": "T 123"}
    assert set_online(driver, **van)["vehicle"] == van
    assert set_online(driver, False)["vehicle"] == van
    assert driver.put("/v1/drivers/me", {"online": True, "vehicle": None}).json["vehicle"] == van


def test_the_default_car_is_the_same_to_both_daemons_and_to_sql(stack, town):
    driver = stack.driver(town)
    car = driver.state()["vehicle"]
    fitting = {"vehicle_class": car["class"], "seats": car["seats"]}
    assert len(stack.operator.nearby(town, **fitting)) == 1
    assert stack.operator.nearby(town, seats=car["seats"] + 1) == []
    assert driver.put("/v1/drivers/me", {"online": True, "vehicle": {}}).json["vehicle"] == car


def test_a_wrong_state_is_refused(stack):
    driver = stack.driver()
    before = driver.state()
    for body in ({}, {"online": "no"}, {"online": False, "vehicle": {"seats": 0}},
                 {"online": False, "driver_id": "another"}):
        assert driver.put("/v1/drivers/me", body).refusal == (422, "invalid_input")
    assert stack.rider().put("/v1/drivers/me", {"online": True}).refusal == (403, "forbidden")
    assert driver.get("/v1/drivers/another").refusal == (403, "forbidden")
    assert driver.state() == before


def test_a_driver_who_goes_offline_gives_up_their_offer_and_reports_do_not_undo_it(stack, town):
    driver, trip = stack.driver(town), stack.rider().book(town)
    offer = driver.await_offer(trip)
    assert set_online(driver, False)["offers"] == []
    assert driver.answer(offer).refusal == (409, "driver_unavailable")
    eventually(lambda: driver.report()["offers"] == [] and stack.operator.nearby(town) == [])
    await_round(stack)
    assert offered(stack, trip) == [driver.id]

    set_online(driver)
    eventually(lambda: driver.report()["offers"])
    driver.take(trip)


def test_changing_vehicle_withdraws_offers_and_repeating_it_does_not(stack, town):
    driver = stack.driver(town)
    set_online(driver, seats=6)
    offer = driver.await_offer(stack.rider().book(town, seats=6))
    assert set_online(driver, seats=6)["offers"] == [offer]
    assert set_online(driver, seats=2)["offers"] == []
    assert driver.answer(offer).status == 409


def test_mid_trip_a_driver_may_go_offline_but_not_change_vehicle(stack, town):
    _, driver, trip = ride_in(stack, town, "in_progress")
    reply = driver.put("/v1/drivers/me", {"online": True, "vehicle": {"class": "van"}})
    assert reply.refusal == (409, "driver_busy")
    set_online(driver, False)
    assert driver.get("/v1/trips/current").expect(200) == trip
    driver.act(trip, "complete").expect(200)
    assert not driver.state()["online"]


def test_stops_follow_the_trip_and_their_version_rises(stack, town):
    _, driver, trip = ride_in(stack, town, "accepted")
    pickup, dropoff = ({"trip_id": trip["id"], "kind": kind, **trip[kind]}
                       for kind in ("pickup", "dropoff"))
    seen = [driver.state()]
    for action in ("arrive", "start", "complete"):
        driver.act(trip, action).expect(200)
        seen.append(driver.state())
    assert [(state["stops_version"], state["stops"]) for state in seen] == [
        (1, [pickup, dropoff]), (1, [pickup, dropoff]), (2, [dropoff]), (3, [])]


def test_a_stale_redis_puts_no_offer_before_a_driver_who_cannot_take_it(stack):
    town = stack.operator.new_town(mode="grab")
    elsewhere = stack.rider().book(stack.operator.new_town())
    busy, offline, small, free = (stack.driver(shifted(town, 100 * n)) for n in range(4))
    # While the relay cannot claim, geo-svc hears none of this.
    with holding(stack, "SELECT pg_advisory_xact_lock(hashtext('trips.outbox'))"):
        assign(stack, elsewhere, busy).expect(200)
        set_online(offline, False)
        set_online(small, seats=1)
        trip = stack.rider().book(town, seats=2)
        assert eventually(lambda: offered(stack, trip)) == [free.id]
        assert len(stack.operator.nearby(town, seats=2)) == 4
    eventually(lambda: stack.operator.nearby_ids(town, seats=2) == [free.id])


def test_a_refused_offer_corrects_redis(stack, town):
    ghost, real = stack.driver(town), stack.driver(shifted(town, 900))
    stack.sql("INSERT INTO trips.drivers (id, online) VALUES (%s, false)", ghost.id)
    trip = real.take(stack.rider().book(town))
    assert offered(stack, trip) == [real.id]
    assert ghost.id not in stack.operator.nearby_ids(town)
