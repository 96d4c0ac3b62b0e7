"""Location reports: which fixes are believed, and which becomes the driver's position."""
import datetime
import itertools

import pytest

from harness.geo import now_ms, sightings
from harness.people import shifted
from harness.waiting import at_once

DAY_MS = 24 * 3600 * 1000


def reasons(reply):
    return {dropped["index"]: dropped["reason"] for dropped in reply["dropped"]}


def report_backlog(driver, fixes):
    return driver.post("/v1/locations", fixes).expect(200)


def run_of_fixes(town):
    """By their times, t = 108 being the present."""
    start_ms = now_ms() - 108_000
    return {t: {**shifted(town, east_m=(t - 100) * 500), "at": start_ms + t * 1000}
            for t in (100, 104, 108)}


def test_a_driver_who_reports_is_online_where_they_said(stack, town):
    driver = stack.driver()
    reply = driver.report(town, accuracy_m=5, speed_mps=-1, heading_deg=360, battery={"level": 3})
    assert reply == {"accepted": 1, "dropped": [], "offers": [], "trips": []}
    assert sightings(stack, driver, town) == [town]


def test_fixes_at_100_108_104_in_turn_leave_the_position_of_108(stack, town):
    driver, fixes = stack.driver(), run_of_fixes(town)
    replies = [driver.report(fixes[t]) for t in (100, 108, 104)]
    assert [(reply["accepted"], reasons(reply)) for reply in replies] == [
        (1, {}), (1, {}), (0, {0: "out_of_order"})]
    assert sightings(stack, driver, town) == [shifted(town, east_m=4000)]


def test_fixes_at_100_108_104_as_a_backlog_leave_the_position_of_108(stack, town):
    for order in itertools.permutations(run_of_fixes(town).values()):
        driver = stack.driver()
        assert report_backlog(driver, order)["accepted"] == 3
        assert sightings(stack, driver, town) == [shifted(town, east_m=4000)]


def test_a_backlog_older_than_the_position_does_not_move_the_driver(stack, town):
    driver, fixes = stack.driver(), run_of_fixes(town)
    driver.report(fixes[108])
    reply = report_backlog(driver, [fixes[100], {}, fixes[104]])
    assert reasons(reply) == {0: "out_of_order", 1: "invalid", 2: "out_of_order"}
    assert sightings(stack, driver, town) == [shifted(town, east_m=4000)]


def test_fixes_sent_at_once_leave_the_newest(stack, town):
    driver, start_ms = stack.driver(), now_ms() - 30
    fixes = [{**shifted(town, north_m=300 * i), "at": start_ms + i} for i in range(30)]
    at_once([lambda fix=fix: report_backlog(driver, [fix]) for fix in fixes])
    assert sightings(stack, driver, town) == [shifted(town, north_m=300 * 29)]


@pytest.mark.parametrize("ahead_ms, dropped", [(3653 * DAY_MS, {0: "in_future"}), (240_000, {})],
                         ids=["ten years", "four minutes"])
def test_after_a_fix_dated_ahead_a_normal_one_moves_the_driver(stack, town, ahead_ms, dropped):
    driver, later = stack.driver(town), shifted(town, east_m=2000)
    ahead = {**shifted(town, north_m=2000), "at": now_ms() + ahead_ms}
    assert reasons(driver.report(ahead)) == dropped
    assert driver.report(later, at=now_ms())["accepted"] == 1
    assert sightings(stack, driver, town) == [later]

    report_backlog(driver, [ahead, {**town, "at": now_ms()}])
    assert sightings(stack, driver, town) == [town]


def test_0_0_between_good_fixes_is_dropped(stack, town):
    driver, null_island, later = stack.driver(town), {"lat": 0, "lon": 0}, shifted(town, 100)
    assert reasons(driver.report(null_island)) == {0: "null_island"}
    assert sightings(stack, driver, town) == [town]

    reply = report_backlog(driver, [town, null_island, later])
    assert (reply["accepted"], reasons(reply)) == (2, {1: "null_island"})
    assert sightings(stack, driver, town) == [later]
    assert sightings(stack, driver, null_island) == []


@pytest.mark.parametrize("lat, lon", [(0, 32.5), (32.5, 0), (90, 180), (-90, -180), (70, 180)])
def test_0_32_5_and_the_edges_of_the_map_are_real_places(stack, lat, lon):
    place = {"lat": lat, "lon": lon}
    assert sightings(stack, stack.driver(place), place) == [place]


def spelled(unix_ms, hours=0.0, **options):
    zone = datetime.timezone(datetime.timedelta(hours=hours))
    return datetime.datetime.fromtimestamp(unix_ms / 1000, zone).isoformat(**options)


SPELLINGS = {
    "seconds": lambda ms: ms // 1000,
    "seconds with a fraction": lambda ms: ms / 1000,
    "milliseconds": lambda ms: ms,
    "milliseconds as a real": float,
    "Z": lambda ms: spelled(ms).replace("+00:00", "Z"),
    "small letters": lambda ms: spelled(ms).replace("+00:00", "Z").lower(),
    "east": lambda ms: spelled(ms, 5.75),
    "west": lambda ms: spelled(ms, -9.5),
    "a space": lambda ms: spelled(ms, 7, sep=" "),
    "nanoseconds": lambda ms: spelled(ms).replace("+00:00", ".000000001Z"),
}


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)
def test_every_spelling_of_a_time_means_the_same_millisecond(stack, town, spell):
    driver, at_ms = stack.driver(), now_ms() // 1000 * 1000 - 5000
    assert driver.report(town, at=spell(at_ms))["accepted"] == 1
    assert [driver.report(at=at_ms + gap)["accepted"] for gap in (-1, 0)] == [0, 1]


def test_what_is_no_time_is_refused(stack, town):
    driver = stack.driver()
    for at in ("2026-01-01T00:00:00", "2026-02-30T00:00:00Z", "yesterday", "", True, [1], {}):
        errors = driver.post("/v1/locations", {**town, "at": at}).expect(422)["errors"]
        assert [error["field"] for error in errors] == ["at"]
    assert sightings(stack, driver, town) == []


def test_a_bad_fix_does_not_hold_up_a_backlog(stack, town):
    driver = stack.driver()
    reply = report_backlog(driver, [
        None, {"lat": 91, "lon": 0}, town, {**town, "at": "noon"}, [town],
        {**town, "at": now_ms() - 8 * DAY_MS}, {**town, "at": -1e300}, {**town, "at": 1e300}])
    assert reasons(reply) == {0: "invalid", 1: "invalid", 3: "invalid", 4: "invalid",
                              5: "too_old", 6: "too_old", 7: "in_future"}
    assert sightings(stack, driver, town) == [town]


def test_a_backlog_holds_up_to_100_fixes(stack, town):
    driver = stack.driver()
    assert driver.post("/v1/locations", [town] * 101).refusal == (422, "invalid_input")
    assert report_backlog(driver, [])["accepted"] == 0
    assert sightings(stack, driver, town) == []
    assert report_backlog(driver, [town] * 100)["accepted"] == 100


def test_a_report_whose_fixes_are_all_dropped_still_brings_the_offers(stack, town):
    driver = stack.driver(town)
    offer = driver.await_offer(stack.rider().book(town))
    for body in ([], {"lat": 0, "lon": 0}, {**town, "at": now_ms() - DAY_MS}):
        reply = report_backlog(driver, body)
        assert (reply["accepted"], reply["offers"]) == (0, [offer])


def test_any_id_that_a_token_can_hold_is_a_driver_of_its_own(stack, town):
    names = ["}", "{}", "a}:drivers", "*", "x\r\nFLUSHALL\r\n", "%s%n", "Nguyễn", "é" * 32, "0"]
    for rank, name in enumerate(names):
        stack.driver(shifted(town, north_m=10 * rank), name)
    assert stack.operator.nearby_ids(town) == names
