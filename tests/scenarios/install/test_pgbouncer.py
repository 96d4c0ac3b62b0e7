"""The daemons behind Debian's PgBouncer, and with `options` of the operator's in their address."""
import contextlib
import os
import subprocess
import tempfile
import urllib.parse

import psycopg2
import pytest

from conftest import is_listening
from harness.rides import assign, idle_driver
from harness.waiting import eventually

SETTINGS_SEEN = """SELECT jsonb_object_agg(name, setting) FROM pg_settings WHERE name IN (
    'statement_timeout', 'jit', 'plan_cache_mode', 'enable_seqscan', 'work_mem')"""
OURS = {"statement_timeout": "4000", "jit": "off", "plan_cache_mode": "force_generic_plan",
        "enable_seqscan": "off"}


@contextlib.contextmanager
def pgbouncer(stack, mode):
    """Gives the database's address through it. Two server connections serve all its clients in
    transaction mode, so each keeps getting another's session."""
    server, port = urllib.parse.urlsplit(stack.env["FLAGFALL_DATABASE_URL"]), stack.port + 19
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)  # it will not run as root
        with open(f"{folder}/users", "w") as users, open(f"{folder}/ini", "w") as ini:
            print(f'"{server.username}" "{server.password}"', file=users)
            print("[databases]", f"* = host=127.0.0.1 port={server.port}", "[pgbouncer]",
                  "listen_addr = 127.0.0.1", f"listen_port = {port}", "unix_socket_dir =",
                  "auth_type = scram-sha-256", f"auth_file = {folder}/users", f"pool_mode = {mode}",
                  f"default_pool_size = {2 if mode == 'transaction' else 20}", sep="\n", file=ini)
        with subprocess.Popen(["/usr/sbin/pgbouncer", "-q", f"{folder}/ini"],
                              user="nobody" if os.geteuid() == 0 else None) as process:
            try:
                eventually(lambda: is_listening(port))
                yield server.geturl().replace(f":{server.port}/", f":{port}/")
            finally:
                stack.stop_copies()
                process.terminate()


def settings_of_a_call(stack, url):
    """As a trigger finds them, in the transaction of a request to the copy at this address."""
    driver = stack.driver()
    stack.sql(f"""CREATE FUNCTION public.spy() RETURNS trigger LANGUAGE plpgsql AS $$
                  BEGIN NEW.reason := ({SETTINGS_SEEN}); RETURN NEW; END $$;
                  CREATE TRIGGER spy BEFORE INSERT ON trips.suspensions
                  FOR EACH ROW EXECUTE FUNCTION public.spy()""")
    try:
        stack.operator.via(url).put(f"/v1/suspensions/{driver.id}").expect(200)
    finally:
        stack.sql("DROP FUNCTION public.spy CASCADE")
    return stack.sql("SELECT reason::jsonb FROM trips.suspensions WHERE person_id = %s",
                     driver.id)[0][0]


@pytest.mark.parametrize("mode", ["session", "transaction"])
def test_a_ride_is_served_through_pgbouncer(stack, town, mode):
    with pgbouncer(stack, mode) as address:
        assert stack.flagfall("migrate", database_url=address).returncode == 0
        url, _ = stack.start_copy("trip-svc", database_url=address, database_connections=6)
        rider, driver = stack.rider(), idle_driver(stack)
        trip = rider.book(town)
        assign(stack, trip, driver).expect(200)
        for action in "arrive", "start", "complete":
            driver.via(url).act(trip, action).expect(200)
        assert rider.via(url).trip(trip)["status"] == "completed"
        assert OURS.items() <= settings_of_a_call(stack, url).items()

        with contextlib.closing(psycopg2.connect(address)) as other, other.cursor() as cursor:
            cursor.execute("SHOW statement_timeout")
            assert cursor.fetchone() == ("0",)


def test_a_failed_call_through_pgbouncer_is_refused_and_the_next_is_served(stack):
    with pgbouncer(stack, "transaction") as address:
        url, _ = stack.start_copy("trip-svc", database_url=address, database_connections=1)
        driver = stack.driver().via(url)
        stack.sql("""CREATE FUNCTION public.fail() RETURNS trigger LANGUAGE plpgsql AS $$
                     BEGIN RAISE serialization_failure; END $$""")
        # The first fails the statement, and the second the commit, after the row has been sent.
        for when in "NOT DEFERRABLE", "INITIALLY DEFERRED":
            stack.sql(f"""CREATE CONSTRAINT TRIGGER fail AFTER INSERT ON trips.alarms {when}
                          FOR EACH ROW EXECUTE FUNCTION public.fail()""")
            reply = driver.post("/v1/sos")
            stack.sql("DROP TRIGGER fail ON trips.alarms")
            assert reply.refusal == (503, "unavailable")
        stack.sql("DROP FUNCTION public.fail")
        assert driver.post("/v1/sos").expect(201)["version"] == 1


def test_an_operators_options_are_added_to_the_daemons_own(stack):
    address = stack.env["FLAGFALL_DATABASE_URL"] + "?options=-c%20work_mem%3D7MB"
    url, _ = stack.start_copy("trip-svc", database_url=address)
    assert settings_of_a_call(stack, url) == {**OURS, "work_mem": "7168"}
