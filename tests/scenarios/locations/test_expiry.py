"""Drivers who go offline or fall silent leave search, and then Redis's memory."""
import pytest

from harness.geo import area_key, city_at, driver_keys, inspect, now_ms, sightings, traces
from harness.people import shifted
from harness.waiting import eventually

SETTINGS = {"fresh_s": 3}

# A search from each of these distances reaches the driver through cells of another size.
VIEWS_M = (0, 6000, 45000)


@pytest.fixture
def brief(module_stack):
    """A stack in which fixes are fresh only briefly."""
    return module_stack


def seen_from(stack, driver):
    return [bool(sightings(stack, driver, shifted(driver.at, north_m))) for north_m in VIEWS_M]


def test_an_offline_driver_is_absent_at_every_precision(stack, town):
    driver = stack.driver(town)
    assert seen_from(stack, driver) == [True] * 3
    assert traces(stack, driver) == ["bucket", "record"]

    driver.put("/v1/drivers/me", {"online": False}).expect(200)
    eventually(lambda: traces(stack, driver) == ["record"])
    assert inspect(stack.redis(), area_key(city_at(driver, town))) == {
        "drivers": 1, "available": 0, "bucket_bytes": 0}
    for point in (town, shifted(town, east_m=5000), shifted(town, east_m=30000)):
        driver.report(point)
        assert (seen_from(stack, driver), traces(stack, driver)) == ([False] * 3, ["record"])

    driver.put("/v1/drivers/me", {"online": True}).expect(200)
    eventually(lambda: seen_from(stack, driver) == [True] * 3)


def test_a_fix_that_was_stale_when_it_arrived_is_not_searched(stack, town):
    driver = stack.driver()
    assert driver.report(town, at=now_ms() - 61000)["accepted"] == 1
    assert seen_from(stack, driver) == [False] * 3
    driver.report(at=now_ms() - 20000)
    assert stack.operator.nearby(town)[0]["age_s"] >= 20


def test_silent_drivers_are_absent_at_every_precision_and_gone_from_memory(brief):
    town = brief.operator.new_town()
    silent = [brief.driver(shifted(town, east_m=120 * i)) for i in range(150)]
    silent[0].report(at=now_ms() + 240_000)  # a date ahead buys no time
    talker = brief.driver(town)

    def only_the_talker_remains():
        talker.report()
        return brief.operator.nearby_ids(town, radius_m=50000) == [talker.id]

    eventually(only_the_talker_remains)
    assert [seen_from(brief, driver) for driver in (silent[0], silent[-1])] == [[False] * 3] * 2
    eventually(lambda: driver_keys(brief) == [], 30)


def test_a_driver_who_comes_back_from_silence_has_the_same_state(brief):
    town = brief.operator.new_town()
    van, resting = brief.driver(town), brief.driver(town)
    van.put("/v1/drivers/me", {"online": True, "vehicle": {"class": "van"}}).expect(200)
    resting.put("/v1/drivers/me", {"online": False}).expect(200)
    eventually(lambda: van.report() and resting.report() and traces(brief, resting) == ["record"])
    eventually(lambda: traces(brief, van) == traces(brief, resting) == [], 30)

    resting.report()
    assert set(traces(brief, resting)) <= {"record"}
    eventually(lambda: van.report() and brief.operator.nearby_ids(town, vehicle_class="van"))
