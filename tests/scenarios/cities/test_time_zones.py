"""A city's time zone works though the daemons and PostgreSQL have different zone files."""
import pathlib
import shutil

import pytest

from conftest import run_stack
from harness.rides import ride_in
from harness.stack import Stack

ZONES = pathlib.Path("/usr/share/zoneinfo")


@pytest.fixture(scope="module")
def module_stack(tmp_path_factory):
    """PostgreSQL keeps the system's files. The daemons get three names that it lacks."""
    folder = tmp_path_factory.mktemp("zoneinfo")
    for name in ("Asia/Ho_Chi_Minh", "Asia/Old_Name", "Asia/New_Zone"):
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(ZONES / "Asia/Ho_Chi_Minh", folder / name)
    (folder / "tzdata.zi").write_text(
        "L Asia/Ho_Chi_Minh Asia/Old_Name\nL Asia/Ho_Chi_Minh Asia/Fileless_Name\n")

    class WithOtherZones(Stack):
        def environment(self, **settings):
            return {**super().environment(**settings), "TZDIR": str(folder)}

    yield from run_stack(tmp_path_factory, WithOtherZones)


@pytest.mark.parametrize("zone", ["Asia/Old_Name", "Asia/Fileless_Name", "Asia/New_Zone"])
def test_statements_and_bookings_go_by_the_citys_clock(own_stack, zone):
    stack, town = own_stack, own_stack.operator.new_town({"timezone": zone})
    rider, driver, trip = ride_in(stack, town, "completed")
    (today, tomorrow), = stack.sql("""SELECT day::text, (day + 1)::text FROM trips.trips,
        CAST(status_since AT TIME ZONE 'Asia/Ho_Chi_Minh' AS date) AS day WHERE id = %s""",
                                   trip["id"])
    period = {"city": trip["city"], "from": today, "to": today}
    statement = driver.get("/v1/statements/me", **period).expect(200)
    assert (statement["timezone"], statement["totals"][0]["completed"]) == (zone, 1)
    _, local, utc = driver.get("/v1/statements/me/csv", **period).text.split("\n")[1].split(",")[:3]
    assert (int(local[11:13]) - int(utc[11:13])) % 24 == 7
    assert rider.book(town, pickup_at=f"{tomorrow}T12:00")["pickup_local"].endswith("+07:00")
