"""Drivers' statements and exports of trips."""
import decimal

import pytest

from harness.reports import rows_of
from harness.rides import ride_in, set_online


@pytest.mark.parametrize("currency, decimals, name", [
    ("VND", 0, "00123"), ("USD", 2, "1E5"), ("KWD", 3, "-2-3")])
def test_a_statement_covers_the_citys_day_and_adds_up(stack, currency, decimals, name):
    town = stack.operator.new_town({"currency": currency, "timezone": "America/New_York"})
    driver, plate = stack.driver(name=name), '=1+1,"Đ"\n'
    set_online(driver, plate=plate)
    trips = [ride_in(stack, town, "completed", driver)[2] for _ in range(4)]
    # The clocks went forward on this day, which so had 23 hours.
    for trip, end in zip(trips, ["08 04:59:59", "08 05:00", "09 03:59:59", "09 04:00"]):
        stack.sql("UPDATE trips.trips SET status_since = %s WHERE id = %s",
                  f"2026-03-{end}Z", trip["id"])
    day = {"city": trips[0]["city"], "from": "2026-03-08", "to": "2026-03-08"}

    rows = rows_of(driver.get("/v1/statements/me/csv", **day))
    assert [row["ended_local"] for row in rows] == ["2026-03-08 00:00:00", "2026-03-08 23:59:59"]
    assert (rows[0]["driver_id"], rows[0]["plate"]) == (f"'{name}", f"'{plate}")
    *lines, total = map(decimal.Decimal, list(rows[0].values())[10:])
    assert sum(lines) == total and total.as_tuple().exponent == -decimals
    assert total.scaleb(decimals) == trips[1]["fare"]["amount"]
    totals, = driver.get("/v1/statements/me", **day).expect(200)["totals"]
    assert (totals["completed"], totals["total_decimal"]) == (2, str(2 * total))
    assert sum(line["amount"] for line in totals["lines"]) == totals["total"]

    first = stack.operator.get("/v1/exports/trips", **day, limit=1)
    last = stack.operator.get("/v1/exports/trips", **day, after=first.headers["Next-After"])
    assert rows_of(first) + rows_of(last) == rows and "Next-After" not in last.headers

    assert stack.driver().get(f"/v1/statements/{name}", **day).refusal == (404, "not_found")
    for wrong in {"to": "2026-02-30"}, {"to": "2026-03-07"}, {"to": "2028-01-01"}, {"city": "no"}:
        assert driver.get("/v1/statements/me", **day | wrong).refusal == (422, "invalid_input")
    for trip in trips:
        stack.sql("UPDATE trips.trips SET status_since = (SELECT max(at) FROM trips.events"
                  " WHERE trip_id = id) WHERE id = %s", trip["id"])
