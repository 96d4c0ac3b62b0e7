"""Checking settings, their reference page, rotating the secret, and what systemd is told."""
import re
import socket
import subprocess

import jwt
import psycopg2
import pytest

from harness.client import Client
from harness.contract import ROOT
from harness.reports import check_config
from harness.stack import BIN, DAEMONS

NEW_SECRET = "a new secret, which is long enough"


def test_the_reference_page_is_what_the_tables_give():
    generated = subprocess.check_output([ROOT / "docs/generate-settings", BIN], text=True)
    assert "`FLAGFALL_FRESH_S`" in generated
    assert (ROOT / "docs/settings.md").read_text() == generated


def test_the_manual_adds_up_the_connections_that_a_copy_takes():
    defaults = re.findall(r"--database-connections.*Default: (\d+)",
                          (ROOT / "docs/settings.md").read_text())
    stated = re.search(r"the five takes\s+(\d+)", (ROOT / "docs/operations.md").read_text())
    assert int(stated[1]) == sum(map(int, defaults))


@pytest.mark.parametrize("daemon", DAEMONS)
def test_check_config_connects_to_nothing_and_takes_no_port(stack, daemon):
    with socket.create_server(("127.0.0.1", 0)) as store:
        port = store.getsockname()[1]
        result = check_config(stack, daemon, port=port, redis_url=f"redis://127.0.0.1:{port}",
                              database_url=f"postgresql://127.0.0.1:{port}")
        assert (result.returncode, result.stderr) == (0, "")
        store.setblocking(False)
        with pytest.raises(BlockingIOError):
            store.accept()


@pytest.mark.parametrize("name, value", [
    ("listen", "everywhere"), ("geo_url", "geo:8081"), ("redis_url", "localhost"),
    ("geo_url", "http://user:secret@127.0.0.1:1"),
    ("database_url", "nonsense"), ("second_token_secret", "short"), ("rate_limit", "0")])
def test_check_config_names_a_bad_setting(stack, name, value):
    result = check_config(stack, "trip-svc", **{name: value})
    assert result.returncode == 2
    assert f"FLAGFALL_{name.upper()}" in result.stderr


def test_tokens_and_quotes_outlive_a_rotation(stack, town):
    old_secret = stack.env["FLAGFALL_TOKEN_SECRET"]
    rider = stack.rider()
    quote = rider.post("/v1/quotes", rider.ride(town)).expect(200)
    claims = jwt.decode(rider.token, old_secret, ["HS256"])
    renewed = jwt.encode(claims, NEW_SECRET)

    def places(url, token):
        return Client(url, token).get("/v1/places", **town).status

    assert places(stack.url(), renewed) == 401
    for signing, second in ((old_secret, NEW_SECRET), (NEW_SECRET, old_secret)):
        url, _ = stack.start_copy("geo-svc", token_secret=signing, second_token_secret=second)
        assert [places(url, rider.token), places(url, renewed)] == [200, 200]
    url, _ = stack.start_copy("geo-svc", token_secret=NEW_SECRET)
    assert [places(url, rider.token), places(url, renewed)] == [401, 200]

    rotated = {"token_secret": NEW_SECRET, "second_token_secret": old_secret}
    geo_url, _ = stack.start_copy("geo-svc", **rotated)
    map_url, _ = stack.start_copy("map-svc", **rotated)
    trip_url, trip = stack.start_copy("trip-svc", geo_url=geo_url, map_url=map_url, **rotated)
    url, dispatch = stack.start_copy("dispatch-svc", geo_url=geo_url, trip_url=trip_url, **rotated)
    assert rider.via(url).book(town, quote_id=quote["id"])["fare"] == quote["fare"]
    for copy in (dispatch, trip):
        copy.terminate()
        copy.wait()


def test_systemd_hears_of_readiness_the_watchdog_and_the_stop(stack, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(tmp_path / "notify"))
        systemd.settimeout(30)
        supervised = {"NOTIFY_SOCKET": str(tmp_path / "notify"), "WATCHDOG_USEC": "200000"}
        port = stack.port + 9

        def hear(word):
            while word not in systemd.recv(200).split():
                pass

        with subprocess.Popen([BIN / "geo-svc", f"--port={port}"],
                              env={**stack.environment(), **supervised}) as daemon:
            try:
                hear(b"READY=1")
                stack.operator.via(f"http://127.0.0.1:{port}").get("/v1/cities").expect(200)
                hear(b"WATCHDOG=1")
            finally:
                daemon.terminate()
            hear(b"STOPPING=1")
        assert daemon.returncode == 0


def test_a_new_roles_password_stays_out_of_the_log_of_a_server_that_logs_ddl(stack):
    url, password = stack.env["FLAGFALL_DATABASE_URL"], "a password 'with' $igns"
    subprocess.run(["bash", "-euc", '. "$root/deploy/shared/access.sh"; role_make "$@"', "setup",
                    f"{url}?options=-c%20log_statement%3Dddl", "newcomer", password],
                   env={**stack.environment(), "root": str(ROOT)}, check=True)
    psycopg2.connect(url, user="newcomer", password=password).close()
    stack.sql("DROP ROLE newcomer")
    assert "ALTER ROLE" in stack.log("postgres") and "$igns" not in stack.log("postgres")
