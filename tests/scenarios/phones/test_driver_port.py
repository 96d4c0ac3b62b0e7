"""The driver port: its routes, its TLS, its certificate, and whom it lets in."""
import contextlib
import json
import resource
import socket
import ssl
import subprocess
import time

import pytest

from harness.client import Client
from harness.geo import sightings
from harness.links import LINK, Link, PortCopy
from harness.people import shifted
from harness.reports import check_config
from harness.trackers import Phone, owntracks
from harness.trails import Ride
from harness.waiting import eventually
from harness.wire import Wire, chunked, exchange, request

REPORT = ("POST", "/v1/locations")
VERSIONS = [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3]
EC, RSA = ("ec", "-pkeyopt", "ec_paramgen_curve:P-256"), ("rsa:2048",)


def trust_at(stack, version):
    trust = stack.driver_trust()
    trust.minimum_version = trust.maximum_version = version
    return trust


def new_pair(folder, name, days=30, kind=EC):
    """The paths of a self-signed certificate and of its key."""
    certificate, key = folder / f"{name}.crt", folder / f"{name}.key"
    subprocess.run(["openssl", "req", "-x509", "-newkey", *kind, "-noenc", "-days", str(days),
                    "-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1",
                    "-out", certificate, "-keyout", key], check=True, capture_output=True)
    return certificate, key


def is_alive(link):
    link.say("sync")
    return "message" in link.receive()


def is_served(wire, driver):
    wire.send(request(*REPORT, token=driver.token, body=[]))
    return wire.reply(*REPORT).status == 200


def test_every_other_route_is_absent_whoever_asks(stack):
    others = [("GET", "/metrics"), ("GET", "/healthz"), ("GET", "/readyz"), ("GET", "/"),
              ("GET", "/internal/status"), ("POST", "/internal/states"), ("GET", "/v1/cities"),
              ("GET", "/v1/nearby?lat=1&lon=1"), ("POST", "/v1/trackers"), ("POST", LINK),
              ("GET", "/v1/locations"), ("GET", "/v1/track/../../metrics"),
              ("POST", "/v1/locations/../../internal/epoch"), ("GET", "http://test/metrics")]
    with Wire(stack.driver_url, trust=stack.driver_trust()) as wire:
        for role in "service", "operator", "driver":
            for method, target in others:
                wire.send(request(method, target, token=stack.token(role, "someone")))
                assert wire.reply().refusal == (404, "not_found"), (role, target)


def test_a_tracker_reports_to_it(stack, town):
    phone = Phone(stack)
    _, body = owntracks(town, int(time.time()))
    with Wire(stack.driver_url, trust=stack.driver_trust()) as wire:
        for path, status in (phone.path[:-4] + "AAAA", 401), (phone.path, 200):
            wire.send(request("POST", path, body=body))
            assert wire.reply("POST", path).status == status
    assert phone.is_at(town)
    assert phone.secret[:-4] not in stack.log("geo-svc")


@pytest.mark.parametrize("version", VERSIONS)
def test_pipelined_reports_and_large_backlogs_are_answered_in_order(stack, town, version):
    ride = Ride(stack, town, 3000)
    fixes, token = ride.drive(0, 2490), ride.driver.token
    backlogs = [json.dumps(fixes[first:first + 100]).encode().ljust(65000) for first in (0, 100)]
    data = (request(*REPORT, token=token, body=backlogs[0])
            + request(*REPORT, "Transfer-Encoding: chunked", token=token)
            + chunked(backlogs[1], 5000)
            + b"".join(request(*REPORT, token=token, body=fix) for fix in fixes[200:])
            + request(*REPORT, "Connection: close", token=token, body=[]))
    with Wire(stack.driver_url, data, trust_at(stack, version)) as wire:
        assert [wire.reply(*REPORT).expect(200)["accepted"]
                for _ in range(53)] == [100, 100, *[1] * 50, 0]
        wire.socket.suppress_ragged_eofs = False
        assert wire.rest() == b""
    assert ride.distance_m() == pytest.approx(24900, abs=5)


def test_a_body_over_the_limit_is_refused_before_it_is_sent(stack):
    head = request(*REPORT, "Content-Length: 9999999", token=stack.driver().token)
    assert exchange(stack.driver_url, head, trust=stack.driver_trust()).refusal == (
        413, "body_too_large")


@pytest.mark.filterwarnings("ignore:ssl.TLSVersion.TLSv1")
def test_old_tls_weak_ciphers_and_plain_http_are_refused(stack, town):
    copy, driver = PortCopy(stack), stack.driver()
    old, weak = trust_at(stack, ssl.TLSVersion.TLSv1_1), trust_at(stack, ssl.TLSVersion.TLSv1_2)
    old.set_ciphers("ALL:@SECLEVEL=0")
    weak.set_ciphers("ECDHE-ECDSA-AES128-SHA")
    for trust, alert in (old, "ALERT_PROTOCOL_VERSION"), (weak, "ALERT_HANDSHAKE_FAILURE"):
        with pytest.raises(ssl.SSLError, match=alert):
            Wire(copy.driver_url, trust=trust)
    with Wire(copy.driver_url.replace("https", "http"),
              request(*REPORT, token=driver.token, body=town)) as wire:
        wire.socket.settimeout(8)  # the deadline for a handshake must not be what ends it
        assert b"HTTP" not in wire.rest()
    assert sightings(stack, driver, town) == []

    socket.create_connection(copy.address).close()  # a balancer's check, which is no failure
    assert is_alive(copy.link(driver))
    assert copy.metric('tls_handshakes_total{outcome="failed"}') == 3


def test_a_session_is_resumed_on_another_copy_and_after_a_restart(stack):
    driver, trusts = stack.driver(), [trust_at(stack, version) for version in VERSIONS]

    def visit(url, sessions):
        return [Link(url, driver.token, trust, session=session).socket
                for trust, session in zip(trusts, sessions)]

    first = visit(stack.driver_url, [None, None])
    assert [each.version() for each in first] == ["TLSv1.2", "TLSv1.3"]
    sessions = [each.session for each in first]
    for _ in range(2):
        copy = PortCopy(stack)
        resumed = visit(copy.driver_url, sessions)
        assert [each.session_reused for each in resumed] == [True, True]
        assert copy.metric('tls_handshakes_total{outcome="resumed"}') == 2
        sessions = [each.session for each in resumed]
        for each in resumed:
            each.close()
        stack.stop_copies()

    secret = stack.env["FLAGFALL_TOKEN_SECRET"]
    rotated = PortCopy(stack, token_secret=secret[::-1], second_token_secret=secret)
    assert [each.session_reused for each in visit(rotated.driver_url, sessions)] == [False, False]


def test_a_renewed_certificate_is_taken_up_once_it_is_whole_and_no_link_is_dropped(stack, tmp_path):
    certificate, key = new_pair(tmp_path, "old")
    renewed, renewed_key = new_pair(tmp_path, "new", 90, RSA)
    trust = ssl.create_default_context(cadata=certificate.read_text() + renewed.read_text())
    copy = PortCopy(stack, driver_certificate=certificate, driver_key=key)
    link = Link(copy.driver_url, stack.driver().token, trust)

    def shown():
        with Wire(copy.driver_url, trust=trust) as wire:
            days = (copy.metric("tls_certificate_expiry_seconds") - time.time()) / 86400
            return wire.socket.getpeercert()["subject"][0][0][1], round(days)

    for text, complaint in [(renewed.read_text()[:500], f"{certificate} must be"),
                            (renewed.read_text(), f"{key} must be")]:
        assert complaint not in stack.log("geo-svc")
        certificate.write_text(text)
        eventually(lambda: complaint in stack.log("geo-svc"))
        assert shown() == ("old", 30)
    renewed_key.replace(key)
    eventually(lambda: shown() == ("new", 90))
    assert is_alive(link)


def test_a_bad_setting_stops_the_start_and_is_named(stack, tmp_path):
    good = stack.driver_settings()
    _, other_key = new_pair(tmp_path, "other")
    locked = tmp_path / "locked.key"
    subprocess.run(["openssl", "pkey", "-in", good["driver_key"], "-aes128", "-passout",
                    "pass:secret", "-out", locked], check=True)
    assert check_config(stack, "geo-svc", **good).returncode == 0
    for name, value, complaint in [
        ("driver_certificate", None, "--driver-certificate"),
        ("driver_key", None, "--driver-key"),
        ("driver_certificate", tmp_path / "absent", "No such file"),
        ("driver_certificate", other_key, f"{other_key} must be a readable certificate chain"),
        ("driver_key", other_key, f"{other_key} must be that certificate's key"),
        ("driver_key", locked, "no passphrase"),
        ("driver_listen", "localhost", "--driver-listen"),
    ]:
        settings = {key: each for key, each in {**good, name: value}.items() if each}
        result = check_config(stack, "geo-svc", **settings)
        assert result.returncode == 2 and complaint in result.stderr, result.stderr


def test_at_the_limit_strangers_give_way_and_drivers_do_not(stack):
    copy, driver = PortCopy(stack, driver_connections=4), stack.driver()
    links, poster, silent, asker = [copy.link(driver)], copy.wire(), copy.wire(), copy.wire()
    assert is_served(poster, driver)
    asker.send(request(*REPORT, token=stack.rider().token, body=[]))
    assert asker.reply().status == 403

    def newcomer():
        with contextlib.suppress(OSError):
            return copy.link(driver)

    for stranger in silent, asker:
        links.append(eventually(newcomer))
        assert stranger.rest() == b""
    refused = copy.metric("connections_refused_total")
    assert not newcomer()
    assert copy.metric("connections_refused_total") == refused + 1
    assert all(map(is_alive, links)) and is_served(poster, driver)
    assert Client(copy.url, driver.token).post("/v1/locations", []).status == 200

    links[0].socket.close()
    eventually(newcomer)


def test_a_crowd_of_strangers_keeps_no_phone_out(stack, town):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if most < 8192:
        pytest.skip("the limit on open files is below 8,192")
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    copy, driver = PortCopy(stack), stack.driver()
    early = copy.link(driver)
    with contextlib.ExitStack() as held:
        crowd = [held.enter_context(socket.create_connection(copy.address, 60))
                 for _ in range(4200)]
        assert is_alive(early)
        late = copy.link(driver)
        assert copy.metric("driver_connections") <= 4096 + 2
        assert crowd[0].recv(1) == b""
        late.say(shifted(town, 10), "sync")
        late.await_answer(2)
    eventually(lambda: copy.metric("driver_connections") == 2)
