"""Phones whose clocks are wrong."""
import time

import pytest

from harness.geo import sightings
from harness.people import shifted
from harness.trails import Ride, metered_town
from harness.waiting import eventually

DAY_S = 86400


def report_until_found(stack, driver, town, behind_s):
    eventually(lambda: driver.report(town, at=time.time() - behind_s)
               and sightings(stack, driver, town))


@pytest.mark.parametrize("ahead_s", [20, 240, 3600])
def test_a_backlog_from_a_clock_that_is_ahead_is_the_whole_way(stack, ahead_s):
    ride = Ride(stack, metered_town(stack), 85)
    ride.send([ride.fix(ahead_s + 5 + at_s, 10 * at_s) for at_s in range(0, 81, 5)])
    ride.complete()
    assert ride.receipt().json["meter"]["distance_m"] == 800


@pytest.mark.parametrize("behind_s", [90, 7168 * DAY_S, -3600])
def test_a_phone_that_reports_steadily_is_live_however_wrong_its_clock(stack, town, behind_s):
    driver = stack.driver()
    report_until_found(stack, driver, town, behind_s)
    late = driver.report(shifted(town, 900), at=time.time() - behind_s - 120)
    assert late["accepted"] == 0 and sightings(stack, driver, town) == [town]


def test_a_clock_that_is_behind_costs_a_trail_nothing(stack):
    town, driver = metered_town(stack), stack.driver()
    report_until_found(stack, driver, town, 90)
    ride = Ride(stack, town, 80, driver)
    ride.send([ride.fix(at_s + 1 - 90, 10 * at_s) for at_s in range(0, 76, 5)])
    assert ride.distance_m() == 750


@pytest.mark.parametrize("pace", [0, 5], ids=["one fix again", "catching up"])
def test_a_true_backlog_is_not_live(stack, town, pace):
    driver, began = stack.driver(), time.time()

    def has_sent_it_all():
        passed_s = time.time() - began
        driver.report(town, at=began - 600 + pace * passed_s)
        assert sightings(stack, driver, town) == []
        return passed_s > 2.5

    eventually(has_sent_it_all)
