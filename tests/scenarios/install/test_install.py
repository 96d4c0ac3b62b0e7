"""The Debian package on a bare server, under real systemd, from setup to purge."""
import concurrent.futures
import contextlib
import json
import re
import threading
import uuid

import psycopg2
import pytest
import redis

from harness.client import Client
from harness.links import LINK
from harness.market import new_sale, order, pay_by_hand, remaining
from harness.people import box
from harness.server import bare_server
from harness.stack import DAEMONS
from harness.waiting import eventually

UNITS = [f"flagfall-{daemon}-svc@{first + copy}.service" for copy in (0, 1)
         for daemon, first in (("geo", 8101), ("trip", 8201), ("dispatch", 8301), ("market", 8501))]


@pytest.fixture(scope="module")
def installed():
    with bare_server() as server:
        assert "sudo flagfall setup" in server.install_package()
        assert "apt install postgresql" in server.refusal("flagfall setup")
        server.add_postgres()
        server.run("systemctl start redis-server")
        assert "Flagfall is at https://rides.test." in server.run(
            "flagfall setup --server-name rides.test")
        yield server


@pytest.fixture
def server(installed):
    with installed.visited():
        yield installed


def pids(server):
    return [server.unit(unit, "MainPID") for unit in UNITS]


def test_a_ride_is_served_with_tls_and_streamed_as_it_happens(server):
    town = server.new_town()
    rider, driver = server.rider(), server.driver(town)
    trip = rider.book(town)
    with rider.stream(f"/v1/trips/{trip['id']}/stream") as stream:
        driver.take(trip)
        stream.until(lambda event: event.data.get("status") == "accepted")
    for action in ("arrive", "start", "complete"):
        driver.act(trip, action).expect(200)


def test_a_sale_is_served(server):
    sale, rider = new_sale(server, stock=3), server.rider()
    assert remaining(rider, sale) == 3
    assert pay_by_hand(server, order(rider, sale).expect(201))["status"] == "paid"


def test_nginx_hides_the_inside_and_logs_no_coordinates_or_tokens(server):
    service = Client(server.url(), server.token("service", "test"))
    for path in ("/internal/epoch", "/metrics", "/readyz"):
        assert server.run('curl -sk "$1"', server.url() + path).count('"code":"not_found"') == 1
    assert service.get("/v1/nearby", lat=12.34567, lon=76.54321).status == 403
    eventually(lambda: '"GET /v1/nearby" status=403' in server.run("cat /var/log/nginx/fl*.log"))
    logs = server.run("cat /var/log/nginx/*.log; journalctl")
    assert "12.34567" not in logs and service.token not in logs


def test_nginx_has_connections_and_open_files_for_a_fleet(server):
    limits = server.run("cat /proc/$(pgrep -n -f '^nginx: worker process$')/limits")
    files = int(re.search(r"Max open files +(\d+)", limits)[1])
    most = int(server.run("prlimit --pid 1 --nofile --output HARD --noheadings"))
    assert files == min(60000, most)
    assert f"worker_connections {files // 2};" in server.run("nginx -T")


def test_every_copy_takes_phones_on_the_driver_port(server):
    with contextlib.ExitStack() as links:
        eventually(lambda: links.enter_context(server.link(8443))
                   and all(port["links"] for port in server.driver_ports()), 60)
    assert [port["port"] for port in server.driver_ports()] == [8443, 8443]
    token = server.driver().token
    # The address is not the one that geo-svc listens on by default.
    assert '"accepted":1' in server.run(
        'curl -sSk https://127.0.0.2:8443/v1/locations -H "Authorization: Bearer $1" --json "$2"',
        token, '{"lat": 80, "lon": 0}')


def test_nginx_passes_the_link_on_and_logs_no_token_of_it(server):
    with server.link(443) as link:
        link.say("sync")
        assert "offers" in link.await_answer(1)[-1]
    rider = server.rider()
    reply = Client(server.url()).send("GET", LINK, headers={
        "Sec-WebSocket-Protocol": f"flagfall, bearer.{rider.token}"}).getresponse()
    assert reply.status == 403
    eventually(lambda: f'"GET {LINK}" status=403' in server.run("cat /var/log/nginx/fl*.log"))
    assert rider.token not in server.run("cat /var/log/nginx/*.log; journalctl")


def test_only_geo_svc_can_read_the_key(server):
    read = """pid=$(systemctl show --value --property MainPID "$1") && user=$(stat -c %u /proc/$pid)
              nsenter --target $pid --mount --setuid $user --setgid $user cat "$2" """
    key = server.settings("geo-svc")["FLAGFALL_DRIVER_KEY"]
    assert "PRIVATE KEY" in server.run(read, UNITS[0], key)
    for unit in (*UNITS[1:4], "flagfall-redis.service"):
        assert "Permission denied" in server.refusal(read, unit, key)
    assert "Permission denied" in server.refusal('runuser -u nobody cat "$1"', key)


def test_setup_again_keeps_secrets_edits_and_processes(server):
    server.run("""echo "FLAGFALL_QUOTE_S='90'" >>/etc/flagfall/dispatch-svc.env
                  echo '# mine' | tee -a /etc/flagfall/nginx-site.conf /etc/flagfall/redis.conf""")
    snapshot = "find /etc/flagfall /etc/nginx -type f | sort | xargs sha256sum"
    before = server.run(snapshot), pids(server)
    server.run("flagfall setup")
    assert (server.run(snapshot), pids(server)) == before


def test_only_root_can_read_a_secret(server):
    shown = server.run("find /etc/flagfall -type f -perm /077 | xargs cat")
    secrets = re.findall(r"\b[0-9a-f]{64}\b", server.run("cat /etc/flagfall/*.env"))
    assert len(set(secrets)) == 11 and not any(secret in shown for secret in secrets)
    assert "PRIVATE KEY" not in shown
    for command in ("check", "setup"):
        assert "try sudo" in server.refusal('runuser -u nobody flagfall "$1"', command)


def test_the_command_finds_its_settings(server):
    server.path("/root/city.json").write_text(json.dumps(box(60, 10, 61, 11)))
    server.run("""flagfall migrate; flagfall check; flagfall status
                  flagfall city import oslo /root/city.json --currency NOK --timezone Europe/Oslo \
                      --base 1 --per-km 1 --per-minute 1 --minimum 1""")
    token = server.run("flagfall token --role driver --sub me")
    Client(server.url(), token).get("/v1/drivers/me").expect(200)
    elsewhere = "FLAGFALL_URL=http://127.0.0.1:9 flagfall token --role driver --sub me"
    assert "is required" in server.refusal(elsewhere)


def test_every_command_has_a_manual_with_every_option(server):
    for command in (*DAEMONS, "flagfall setup", "flagfall token"):
        manual = server.attempt('man --warnings "$1"', command.replace(" ", "-"))
        assert manual.stderr == ""
        assert set(re.findall(r"--[\w-]+", server.run(f"{command} --help"))) <= set(
            re.findall(r"--[\w-]+", manual.stdout))


@pytest.mark.parametrize("unit", [*UNITS[:4], "flagfall-redis.service"])
def test_a_unit_is_valid_unprivileged_and_confined(server, unit):
    assert server.attempt('systemd-analyze verify --recursive-errors=no "$1"', unit).stderr == ""
    verdict = server.run('systemd-analyze security "$1"', unit).splitlines()[-1]
    print(verdict)
    assert float(re.search(r": (\d+\.\d)", verdict)[1]) <= 2.0
    status = server.path(f"/proc/{server.unit(unit, 'MainPID')}/status").read_text()
    assert "Uid:\t0" not in status and "Seccomp:\t2" in status


@pytest.mark.parametrize("daemon, own", [("geo-svc", {"geo.cities"}), ("dispatch-svc", set()),
                                         ("trip-svc", {"trips.trips", "trips.suspensions"}),
                                         ("market-svc", {"market.ledger"})])
def test_a_role_reads_only_its_own_tables_and_makes_none(server, daemon, own):
    owner = server.settings("admin")["FLAGFALL_DATABASE_URL"]
    server.run('psql "$1" -c "GRANT ALL ON SCHEMA geo TO flagfall_dispatch" '
               '-c "GRANT ALL ON geo.cities TO flagfall_dispatch"; flagfall migrate', owner)
    url = server.settings(daemon)["FLAGFALL_DATABASE_URL"]

    def may(statement):
        with (contextlib.closing(psycopg2.connect(url)) as database,
              contextlib.suppress(psycopg2.errors.InsufficientPrivilege)):
            database.cursor().execute(statement)
            return True

    tables = ("geo.cities", "trips.trips", "trips.suspensions", "market.ledger")
    assert {table for table in tables if may(f"TABLE {table}")} == own
    assert may("SELECT flagfall.suspended_people('{}')")
    assert not any(map(may, ("DELETE FROM flagfall.migrations", "DELETE FROM trips.rules",
                             "CREATE TABLE t ()", "CREATE TEMP TABLE t ()",
                             "DROP TABLE geo.cities", "DELETE FROM market.ledger")))


def test_a_redis_user_has_only_its_own_keys_and_the_hosts_redis_is_left_alone(server):
    for daemon, own, other in (("geo-svc", "geo:x", "trip:x"), ("trip-svc", "trip:x", "geo:x"),
                               ("market-svc", "market:x", "geo:x")):
        with redis.Redis.from_url(server.settings(daemon)["FLAGFALL_REDIS_URL"]) as user:
            assert (user.get(own) if daemon == "trip-svc" else user.hget(own, "x")) is None
            for command in (["GET", other], ["HGET", other, "x"], ["FLUSHALL"], ["KEYS", "*"],
                            ["PUBLISH", "x", "y"]):
                with pytest.raises(redis.exceptions.NoPermissionError):
                    user.execute_command(*command)
    assert "NOAUTH" in server.run("redis-cli -p 8400 ping")
    assert server.run("redis-cli dbsize; redis-cli acl log") == "0"


@pytest.mark.parametrize("how, units", [("KILL", [*UNITS, "flagfall-redis"]), ("STOP", UNITS[:4])])
def test_a_killed_or_frozen_process_is_replaced(server, how, units):
    before = {unit: server.unit(unit, "MainPID") for unit in units}
    server.run('kill -s "$@"', how, *before.values())
    for unit, pid in before.items():
        eventually(lambda: server.unit(unit, "MainPID") not in (pid, "0")
                   and server.unit(unit, "ActiveState") == "active", 40)
    assert how == "KILL" or "Watchdog timeout" in server.run('journalctl -u "$1"', units[0])
    server.run("flagfall setup")
    server.serve_ride()


@contextlib.contextmanager
def load(server):
    """Riders book and cancel while drivers report. No acknowledged trip may be lost."""
    town, done, unknown = server.new_town(), threading.Event(), []

    def post(person, target, body=None):
        """A connection made in the instant that its port closes is reset, so a rare call has to be
        repeated under its key."""
        key = uuid.uuid4().hex
        while (reply := person.post(target, body, key=key)).refusal == (503, "outcome_unknown"):
            unknown.append(target)
            assert len(unknown) <= 2
        return reply

    def work():
        trips = []
        while not done.is_set():
            rider = server.rider()
            post(server.driver(), "/v1/locations", {"lat": 80, "lon": 0}).expect(200)
            trip = post(rider, "/v1/ride-requests", rider.ride(town)).expect(201)
            trips.append(post(rider, f"/v1/trips/{trip['id']}/cancel").expect(200)["id"])
        return trips

    with concurrent.futures.ThreadPoolExecutor() as pool:
        workers = [pool.submit(work) for _ in range(4)]
        try:
            yield
        finally:
            done.set()
    acknowledged = {trip for worker in workers for trip in worker.result()}
    stored = server.run("""runuser -u postgres -- psql flagfall -Atc \
                           "SELECT id FROM trips.trips WHERE status = 'canceled'" """)
    print(f"{len(acknowledged)} trips, and {len(unknown)} calls repeated")
    assert acknowledged and acknowledged <= set(stored.split())
    server.run("flagfall check")


def test_a_rolling_restart_and_an_upgrade_under_load_lose_nothing(server):
    redis_pid = server.unit("flagfall-redis", "MainPID")
    with load(server):
        for restart in (lambda: server.run("flagfall restart"), server.install_package):
            before = pids(server)
            restart()
            assert not set(before) & set(pids(server))
    assert server.unit("flagfall-redis", "MainPID") == redis_pid


def test_an_upgrade_that_changes_the_module_restarts_redis_and_then_sends_phones_away(server):
    before = server.unit("flagfall-redis", "MainPID")
    server.run("cd /usr/lib/flagfall; cp *.so new; echo >>new; mv new flagfall-buckets.so")
    with concurrent.futures.ThreadPoolExecutor() as pool:
        with server.link(8443) as link:
            upgrade = pool.submit(server.run, "/usr/share/flagfall/scripts/upgrade")
            assert link.ending() == (1001, "stopping")
            assert server.unit("flagfall-redis", "MainPID") != before
        upgrade.result()
    server.serve_ride()


def test_a_redis_without_the_module_is_named_before_any_copy_is_stopped(server):
    before = pids(server)
    server.run("""cp -p /etc/flagfall/geo-svc.env /root
                  echo FLAGFALL_REDIS_URL=redis://127.0.0.1 >>/etc/flagfall/geo-svc.env""")
    said = [server.refusal(command) for command in (
        "flagfall setup", "flagfall restart", "/usr/share/flagfall/scripts/upgrade")]
    server.run("mv /root/geo-svc.env /etc/flagfall")
    assert all("Redis at 127.0.0.1 lacks" in each and "allow modules" in each for each in said)
    assert pids(server) == before


def test_a_bad_setting_stops_a_restart_before_it_begins(server):
    before = pids(server)
    server.run("echo FLAGFALL_ROUND_MS=soon >>/etc/flagfall/dispatch-svc.env")
    said = server.refusal("flagfall restart")
    server.run("sed -i /ROUND_MS/d /etc/flagfall/dispatch-svc.env")
    assert "FLAGFALL_ROUND_MS" in said and pids(server) == before


@pytest.mark.parametrize("options, cause", [
    (["--copies", "9"], "max_connections"), (["--server-name", "a; b"], "--server-name"),
    (["--key", "/etc/hostname"], "go together"), (["--restore", "/etc/passwd"], "not a backup"),
    (["--certificate", "/etc/passwd", "--key", "/etc/passwd"], "no PEM certificate"),
    (["--driver-port", "443"], "from 1024"), (["--driver-port", "5432"], "another program's"),
    (["--driver-port", "8202"], "trip-svc's"), (["--https-port", "8443"], "and nginx's"),
    (["--admin-database-url", "host=x"], "must look like")])
def test_setup_names_what_it_cannot_do(server, options, cause):
    assert cause in server.refusal('flagfall setup "$@"', *options)


@pytest.mark.parametrize("options", ["--server-name shop.test", "--https-port 8400"])
def test_setup_leaves_nginx_and_its_other_sites_as_they_were(server, options):
    shop = """server { listen 443 ssl; server_name shop.test; return 200 "the shop";
                       ssl_certificate /etc/flagfall/tls/certificate.pem;
                       ssl_certificate_key /etc/flagfall/tls/key.pem; }"""
    site = server.run("cat /etc/flagfall/nginx-site.conf")
    server.run('echo "$1" >/etc/nginx/sites-enabled/shop && systemctl reload nginx', shop)
    try:
        assert "nginx" in server.refusal(f"flagfall setup {options}")
        assert server.run("cat /etc/flagfall/nginx-site.conf") == site
        server.run("systemctl restart nginx")
        assert server.run("curl -sk https://127.0.0.1/") == "the shop"
        assert "urn:flagfall" in server.run("curl -sk -H 'Host: rides.test' https://127.0.0.1/v1")
    finally:
        server.run("rm /etc/nginx/sites-enabled/shop && systemctl restart nginx")


def test_the_number_of_copies_can_change(server):
    for copies in (3, 1, 2):
        server.run('flagfall setup --copies "$1"', str(copies))
        running = server.run("systemctl list-units --plain --no-legend --state=active '*-svc@*'")
        assert len(running.splitlines()) == len(DAEMONS) * copies
        targets = json.loads(server.path("/etc/flagfall/prometheus-targets.json").read_text())
        assert {"targets": [f"127.0.0.1:{8101 + n}" for n in range(copies)],
                "labels": {"daemon": "geo-svc"}} in targets
        assert [target["labels"]["daemon"] for target in targets] == list(DAEMONS)
    server.serve_ride()


def test_the_secret_rotates_while_old_tokens_work(server):
    rotate = """cd /etc/flagfall; sed -i /TOKEN_SECRET=/d flagfall.env
                echo "FLAGFALL_TOKEN_SECRET=$1" >>flagfall.env
                echo "FLAGFALL_SECOND_TOKEN_SECRET=$2" >>flagfall.env
                flagfall restart"""
    old, new, driver = server.env["FLAGFALL_TOKEN_SECRET"], "n" * 64, server.driver()
    with load(server):
        server.run(rotate, old, new)
        server.run(rotate, new, old)
    server.run(rotate, new, "")
    assert driver.get("/v1/drivers/me").status == 401


def test_the_target_stops_and_starts_everything_and_comes_up_at_boot(server):
    server.run("systemctl stop flagfall.target")
    eventually(lambda: set(pids(server)) == {"0"}, 30)
    assert server.operator.get("/v1/cities").status == 503
    server.run("systemctl start multi-user.target")
    eventually(lambda: server.attempt("flagfall status").returncode == 0, 30)
    server.serve_ride()


def test_a_purge_keeps_the_database_for_the_next_install(installed):
    with installed.visited():
        trip = installed.serve_ride()
    installed.run("dpkg --purge flagfall; nginx -t; test ! -e /etc/flagfall")
    assert installed.attempt("pgrep -- -svc$").stdout == ""
    installed.install_package()
    installed.run("flagfall setup")
    with installed.visited():
        assert installed.operator.trip(trip)["status"] == "completed"
