"""`cmake --install` under a prefix of one's own, with one's own certificate and stores."""
import subprocess
import urllib.parse

import pytest

from harness.server import BUILD, bare_server, package
from harness.waiting import eventually

PREFIX = "/opt/ride service"
FLAGFALL = f"{PREFIX}/bin/flagfall"
# The standby, which lags, comes first.
ADMIN_URL = ("postgresql://admin:it's%40secret@localhost:5545,localhost:5544/postgres"
             "?connect_timeout=5")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with bare_server() as server:
        package()
        staged = tmp_path_factory.mktemp("staged")
        subprocess.run(["env", f"DESTDIR={staged}", "cmake", "--install", BUILD, "--prefix",
                        PREFIX], check=True)
        subprocess.run(["cp", "-r", staged / "opt", f"{server.path('/')}/"], check=True)
        server.add_postgres("--port", "5544", "--start")
        server.run('runuser -u postgres -- psql -p 5544 -c "$1"',
                   "CREATE ROLE admin LOGIN CREATEROLE CREATEDB PASSWORD 'it''s@secret'")
        server.run("""cd /var/lib/postgresql/15
                      pg_createcluster 15 standby --port 5545 -o recovery_min_apply_delay=2s
                      rm -r standby
                      runuser -u postgres -- pg_basebackup -NR -c fast -p 5544 -D standby
                      pg_ctlcluster 15 standby start""")
        yield server


def test_it_serves_a_ride_from_a_database_whose_administrator_is_no_superuser(server):
    assert "cannot reach PostgreSQL" in server.refusal(
        '"$1" setup --admin-database-url "$2"', FLAGFALL, ADMIN_URL.replace("secret", "wrong"))
    assert "no driver port, since nginx has port 8443" in server.run(
        '"$1" setup --copies 1 --https-port 8443 --admin-database-url "$2"', FLAGFALL, ADMIN_URL)
    assert server.attempt("grep -r %40secret /etc/flagfall").returncode == 1
    with server.visited(8443):
        server.serve_ride()
    server.run('"$1" setup; "$1" check', FLAGFALL)


def test_it_serves_a_ride_from_a_redis_cluster_set_up_as_the_manual_says(server):
    password = urllib.parse.urlsplit(server.settings("admin")["FLAGFALL_REDIS_URL"]).password
    server.run("""
        export REDISCLI_AUTH=$2
        for port in 7001 7002 7003; do
            cat "$1"/share/flagfall/redis/{redis,cluster}.conf >/root/$port.conf
            systemd-run --property Type=notify redis-server /root/$port.conf --supervised systemd \\
                --loadmodule "$1/lib/flagfall/flagfall-buckets.so" \\
                --port $port --aclfile /etc/flagfall/redis.acl --cluster-config-file /root/$port
        done
        redis-cli --cluster create 127.0.0.1:700{1,2,3} --cluster-yes
        for port in 7001 7002 7003; do
            until redis-cli -p $port cluster info | grep cluster_state:ok; do sleep 0.1; done
        done
        sed -i '/REDIS_URL/s/@.*/@127.0.0.1:7001,127.0.0.1:7002/' /etc/flagfall/*.env
        systemctl restart flagfall.target
        "$1/bin/flagfall" setup
        systemctl stop flagfall-redis""", PREFIX, password)
    eventually(lambda: server.attempt('"$1" status', FLAGFALL).returncode == 0, 30)
    with server.visited(8443):
        server.serve_ride()


def test_a_certificate_of_ones_own_is_served(server):
    server.run("""cd /root; openssl req -x509 -newkey rsa:2048 -noenc -subj /CN=localhost \
                      -keyout 'my key' -out 'my chain'
                  "$1" setup --certificate 'my chain' --key 'my key'; "$1" setup""", FLAGFALL)
    fetch = "curl -sSfL --cacert '/root/my chain' https://localhost:8443"
    assert "<title>Console" in server.run(fetch)
    assert "Leaflet" in server.run(f"{fetch}/leaflet/leaflet.esm.min.js")


def test_a_certificate_renewed_behind_links_reaches_phones_and_drops_none(server):
    """The files are laid out as certbot does it. $1 is the certificate's life in days."""
    issue = """mkdir -p -m 700 /root/{archive,live} && cd /root/live
               openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days $1 \\
                   -subj /CN=localhost -keyout ../archive/key$1 -out ../archive/chain$1
               ln -sf ../archive/chain$1 chain"""
    link_key = "ln -sf ../archive/key$1 /root/live/key"
    server.run(f'{issue}; {link_key}; "$2" setup --driver-port 9443 --certificate chain --key key',
               "30", FLAGFALL)
    with server.visited(8443), server.link(9443, "/root/archive/chain30") as link:
        [before] = server.driver_ports(FLAGFALL)
        server.run(issue, "90")
        eventually(lambda: "matching key" in server.run("journalctl -u flagfall-certificate"))
        server.run(link_key, "90")
        eventually(lambda: server.driver_ports(FLAGFALL)[0]["certificate_ends_at"]
                   > before["certificate_ends_at"])
        with server.link(9443, "/root/archive/chain90"):
            link.say("sync")
            assert "offers" in link.await_answer(1)[-1]


def test_a_host_from_before_the_driver_port_gets_none_unasked(server):
    server.run('sed -i /_DRIVER_/d /etc/flagfall/geo-svc.env; "$1" restart; "$1" setup', FLAGFALL)
    assert server.driver_ports(FLAGFALL) == [None]
    assert server.run("find /run/flagfall-tls -type f") == ""


def test_a_link_has_the_public_address_and_the_map_its_tiles(server):
    link = server.run('"$1" token --role rider --sub ann --link', FLAGFALL)
    assert link.startswith("https://") and ":8443/rider/#token=" in link
    server.run('"$1" setup --tile-url "https://tiles.test/{z}/{x}/{y}.png"', FLAGFALL)
    eventually(lambda: "tiles.test" in server.run("curl -sk https://localhost:8443/map.json"))


def test_a_second_host_does_not_take_the_roles_of_the_first(server):
    server.run("mv /etc/flagfall /etc/first")
    said = server.refusal('"$1" setup --admin-database-url "$2"', FLAGFALL, ADMIN_URL)
    server.run("rm -r /etc/flagfall; mv /etc/first /etc/flagfall")
    assert "another host" in said
    server.run('"$1" check', FLAGFALL)
