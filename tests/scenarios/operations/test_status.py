"""flagfall status, with everything up and with each part down or frozen."""
import json
import re
import subprocess
import time

from harness.links import PortCopy, link_of
from harness.market import new_sale, order
from harness.people import box, city_body
from harness.rides import ride_in
from harness.stack import DAEMONS
from harness.waiting import eventually


def status(stack, *flags, **settings):
    result = stack.flagfall("status", "--json", *flags, **settings)
    report = json.loads(result.stdout)
    assert (result.returncode, result.stderr) == (0 if report["healthy"] else 1, "")
    assert report["healthy"] == (not report["problems"])
    return report


def copies_of(report, *daemons):
    return [copy for copy in report["daemons"] if copy["daemon"] in daemons]


def status_when(stack, wanted):
    return eventually(lambda: wanted(report := status(stack)) and report)


def test_a_healthy_service_at_a_glance(own_stack):
    assert "no cities" in own_stack.flagfall("status").stdout
    name = "São Paulo\x1b[2J\x9b\n\u202e"
    own_stack.operator.put("/v1/cities/sp", {**city_body(box(9, 9, 11, 11)), "name": name})
    town = {"lat": 10, "lon": 10}
    ride_in(own_stack, town, "in_progress")
    ride_in(own_stack, town, "searching")
    own_stack.driver({"lat": 10.9, "lon": 10.9})
    own_stack.driver({"lat": 50, "lon": 50})

    report = status_when(own_stack, lambda now: now["healthy"] and now["drivers_reporting"] == 2)
    assert [(copy["daemon"], copy["ready"]) for copy in report["daemons"]] == [
        (daemon, True) for daemon in DAEMONS]
    assert report["stores"] == {"postgres": "up", "redis": "up"}
    assert report["cities"] == [{"id": "sp", "name": name, "drivers_reporting": 1,
                                 "drivers_on_trips": 1, "trips_waiting": 1}]
    text = own_stack.flagfall("status").stdout
    assert "São Paulo\\u001b[2J\\u009b\\n\\u202e\n" in text
    assert "0 orders queued, 0 payments unclaimed, vouchers 0 s behind" in text
    assert "2 reporting, 1 on trips" in text and text.endswith("Healthy.\n")


def test_the_driver_port_is_shown_and_a_certificate_that_has_ended_is_a_fault(own_stack, tmp_path):
    with link_of(own_stack, own_stack.driver()):
        text = own_stack.flagfall("status").stdout
    port = own_stack.driver_url.rpartition(":")[2]
    assert re.search(rf"^{port} +{own_stack.url('geo-svc')} +1 +1 +\d+  20\d\d-\d\d-\d\d$", text,
                     re.MULTILINE)

    subprocess.run(["openssl", "x509", "-in", own_stack.driver_certificate, "-days", "-1", "-key",
                    own_stack.state / "driver.key", "-out", tmp_path / "ended.crt"], check=True)
    copy = PortCopy(own_stack, driver_certificate=tmp_path / "ended.crt")
    report = status(own_stack, geo_url=copy.url)
    own_stack.stop_copies()
    assert report["problems"] == [
        f"geo-svc at {copy.url} gives phones a certificate that has ended."]


def test_a_frozen_copy_is_named_and_another_gives_the_figures(own_stack):
    url, _ = own_stack.start_copy("trip-svc")
    with own_stack.frozen("trip-svc"):
        started = time.monotonic()
        report = status(own_stack, "--timeout-ms", "4000",
                        trip_url=f"{own_stack.url('trip-svc')}, {url}/")
        assert time.monotonic() - started < 7.9  # one timeout, for its two calls
    frozen, other = copies_of(report, "trip-svc")
    assert "does not answer" in frozen["why_unready"] and frozen["version"] is None
    assert other["ready"] and other["version"] and report["trips_waiting"] is not None


def test_a_stalled_database_shows_before_the_daemons_give_up_on_it(own_stack):
    with own_stack.database() as database, database.cursor() as cursor:
        cursor.execute("LOCK trips.outbox")
        report = status(own_stack, "--timeout-ms", "2000")
    assert not report["healthy"] and report["stores"]["postgres"] == "stalled"
    assert report["trips_waiting"] is None and report["drivers_reporting"] is not None


def test_vouchers_that_do_not_reach_trip_svc(own_stack):
    sale = new_sale(own_stack, price=0, voucher_amount=300)
    with own_stack.database() as database, database.cursor() as cursor:
        cursor.execute("LOCK trips.vouchers")
        order(own_stack.rider(), sale).expect(201)
        own_stack.sql("UPDATE market.outbox SET created_at = now() - interval '1 min'")
        report = status_when(own_stack, lambda now: (now["voucher_lag_s"] or 0) >= 60)
    assert any("vouchers" in problem for problem in report["problems"])
    status_when(own_stack, lambda now: now["healthy"] and now["voucher_lag_s"] == 0)


def test_a_store_that_is_down(own_stack):
    own_stack.kill("redis")
    report = status_when(own_stack, lambda now: now["stores"]["redis"] == "down"
                         and now["drivers_reporting"] is None)
    assert copies_of(report, "geo-svc")[0]["why_unready"] == "Redis is down."
    assert not report["healthy"] and report["trips_waiting"] is not None


def test_wrong_settings_are_explained(own_stack):
    report = status(own_stack, token_secret="x" * 40)
    assert all("FLAGFALL_TOKEN_SECRET" in problem for problem in report["problems"])
    assert report["stores"] == {"postgres": "unknown", "redis": "unknown"}

    report = status(own_stack, geo_url=own_stack.url("trip-svc"), trip_url=own_stack.url(),
                    dispatch_url=f"http://127.0.0.1:{own_stack.port + 19}")
    reasons = [copy["why_unready"]
               for copy in copies_of(report, "geo-svc", "trip-svc", "dispatch-svc")]
    assert all(words in reason for reason, words in zip(
        reasons, ["Something else", "answered 404", "cannot be reached"]))
    assert report["cities"] is None

    result = own_stack.flagfall("status", geo_url="localhost")
    assert result.returncode == 2 and "FLAGFALL_GEO_URL" in result.stderr
