"""dispatch-svc offers next trips to cars that are finishing a ride, and reviews them."""
import pytest

from harness.people import shifted
from harness.rides import await_round, match_of, offered, stops_of, unix_time
from harness.waiting import eventually


def finishing_driver(stack, town, left_m):
    """A driver with a rider aboard, who is this far from a drop-off 3 km north of the centre."""
    driver = stack.driver(town)
    first = driver.take(stack.rider().book(town), "arrive", "start")
    driver.report(shifted(town, 3000 - left_m))
    return driver, first


def test_a_finishing_car_that_is_soonest_gets_the_next_trip(stack, town):
    driver, first = finishing_driver(stack, town, 100)
    idle = stack.driver(shifted(town, 5500))
    eventually(lambda: [trip["status"] for trip in driver.report()["trips"]] == ["in_progress"])
    assert stack.operator.nearby_ids(first["dropoff"], radius_m=3000) == [idle.id]

    trip = stack.rider().book(shifted(town, 3200))
    assert driver.await_offer(trip)["next_trip"]
    assert driver.take(trip)["finishing_another_ride"]
    assert match_of(stack, trip)["reason"] == "next_trip"
    assert stops_of(driver, first, trip) == ["-0", "+1", "-1"]
    driver.step(first, "complete").expect(200)
    for action in "arrive", "start", "complete":
        driver.step(trip, action).expect(200)


@pytest.mark.parametrize("left_m, next_trip_s, product", [
    (2000, 120, "ride"), (100, 0, "ride"), (100, 120, "pool")], ids=["far", "off", "pooled"])
def test_a_car_in_a_ride_is_not_offered_just_any_trip(stack, left_m, next_trip_s, product):
    town = stack.operator.new_town(next_trip_s=next_trip_s)
    finishing_driver(stack, town, left_m)
    trip = stack.rider().book(shifted(town, 3200), product=product)
    await_round(stack)
    assert offered(stack, trip) == []


def test_a_late_driver_keeps_the_trip_until_another_car_is_much_sooner(stack):
    town = stack.operator.new_town(search_s=15)
    driver, first = finishing_driver(stack, town, 100)
    rider = stack.rider()
    trip = driver.take(rider.book(shifted(town, 3200)))
    promised = unix_time(trip["pickup_expected_at"])

    driver.report(town)
    eventually(lambda: unix_time(rider.trip(trip)["pickup_expected_at"]) > promised + 200)
    assert rider.trip(trip)["version"] == trip["version"]

    other = stack.driver(trip["pickup"])
    assert other.take(trip)["driver_id"] == other.id
    assert stops_of(driver, first) == ["-0"]
