"""A bare server to install Flagfall on: real systemd, in a container that leaves no trace."""
import contextlib
import ctypes
import fcntl
import functools
import json
import os
import pathlib
import signal
import ssl
import subprocess
import tempfile
import uuid

import pytest

from .contract import ROOT
from .links import Link
from .people import Operator
from .rides import set_online
from .stack import BIN, Stack
from .waiting import eventually

# The sanitizers cannot run in the units' sandbox, so these tests have a build of their own.
BUILD = BIN.parent / "package"
CLONE_NEWNET = 0x40000000
ENVIRONMENT = {"PATH": "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "LANG": "C.UTF-8"}


@functools.cache
def package():
    """Its bytes. Of the workers of one run, the first builds it and the others wait."""
    run = os.environ.get("PYTEST_XDIST_TESTRUNUID") or uuid.uuid4().hex
    with open(BIN.parent / "packaged", "a+") as record:
        fcntl.flock(record, fcntl.LOCK_EX)
        record.seek(0)
        built_in, _, path = record.read().partition(" ")
        if built_in != run:
            path = subprocess.check_output([ROOT / "deploy/package", BUILD], text=True).strip()
            record.truncate(0)
            record.write(f"{run} {path}")
        return pathlib.Path(path).read_bytes()


def children(pid):
    with contextlib.suppress(OSError):
        return pathlib.Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return []


def join_network(namespace):
    assert ctypes.CDLL(None).setns(namespace.fileno(), CLONE_NEWNET) == 0


class Server:
    """It makes people as a Stack does, and they call through its nginx with TLS."""

    token, person, rider, driver = Stack.token, Stack.person, Stack.rider, Stack.driver

    def __init__(self, init):
        self.init = init

    def attempt(self, script, *arguments):
        return subprocess.run(
            ["nsenter", "--target", self.init, "--all", "bash", "-euo", "pipefail", "-c", script,
             "bash", *arguments], env=ENVIRONMENT, text=True, stdin=subprocess.DEVNULL,
            capture_output=True, timeout=180)

    def run(self, script, *arguments):
        result = self.attempt(script, *arguments)
        assert result.returncode == 0, f"{script}\n{result.stdout}{result.stderr}"
        return result.stdout.strip()

    def refusal(self, script, *arguments):
        result = self.attempt(script, *arguments)
        assert result.returncode != 0, result.stdout
        return result.stderr

    def path(self, inside):
        return pathlib.Path(f"/proc/{self.init}/root{inside}")

    def settings(self, name):
        lines = self.path(f"/etc/flagfall/{name}.env").read_text().splitlines()
        return dict(line.split("=", 1) for line in lines if not line.startswith("#"))

    def unit(self, unit, name):
        return self.run('systemctl show --value --property "$1" "$2"', name, unit)

    def add_postgres(self, *options):
        self.run('chown postgres: /var/lib/postgresql; pg_createcluster 15 main "$@"', *options)
        self.run("systemctl daemon-reload")

    def install_package(self):
        self.path("/root/flagfall.deb").write_bytes(package())
        return self.run("dpkg --install /root/flagfall.deb")

    def url(self):
        return f"https://localhost:{self.port}"

    @contextlib.contextmanager
    def visited(self, port=443):
        """Moves this thread to the server's network, trusting the certificate that it has."""
        self.env, self.port = self.settings("flagfall"), port
        self.operator = self.person(Operator)
        with (open("/proc/thread-self/ns/net") as home, open(f"/proc/{self.init}/ns/net") as there,
              pytest.MonkeyPatch.context() as patch):
            patch.setenv("SSL_CERT_FILE", str(self.path("/etc/flagfall/tls/certificate.pem")))
            join_network(there)
            try:
                yield self
            finally:
                join_network(home)

    def link(self, port, certificate=None):
        """A new driver's link. It trusts that file on the server, or else what visited() does."""
        trust = ssl.create_default_context(cafile=certificate and self.path(certificate))
        return Link(f"https://localhost:{port}", self.driver().token, trust)

    def driver_ports(self, command="flagfall"):
        """What flagfall status says of the driver port of each copy of geo-svc."""
        report = json.loads(self.attempt('"$1" status --json', command).stdout)
        return [copy["driver_port"] for copy in report["daemons"] if copy["daemon"] == "geo-svc"]

    def new_town(self):
        """A city that every copy of geo-svc has heard of."""
        town = self.operator.new_town()
        copies = [self.operator.via(url)
                  for url in self.settings("copies")["FLAGFALL_GEO_URL"].split(",")]
        eventually(lambda: all(copy.get("/v1/places", **town).json["city"] for copy in copies))
        return town

    def serve_ride(self, town=None):
        town = town or self.new_town()
        rider, driver = self.rider(), self.driver(town)
        trip = driver.take(rider.book(town), "arrive", "start", "complete")
        assert rider.trip(trip)["status"] == "completed"
        set_online(driver, False)
        return trip


def find_init(boot):
    for nspawn in children(boot.pid):
        for child in children(nspawn):
            with contextlib.suppress(OSError):
                if pathlib.Path(f"/proc/{child}/comm").read_text() == "systemd\n":
                    return child
    return None


def require_containers():
    if os.geteuid() != 0:
        pytest.skip("systemd-nspawn needs root")
    if os.path.exists("/etc/flagfall"):
        pytest.skip("this machine has a Flagfall of its own, which the container would inherit")
    # One worker at a time: apt-get update does not wait for another.
    subprocess.run(["flock", BIN, ROOT / "deploy/packages", "container"], check=True)


@contextlib.contextmanager
def bare_server():
    """It has Debian's packages, but no database, and cannot see the checkout or the build."""
    require_containers()
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as log:
        hidden = [f"--tmpfs={folder.resolve()}" for folder in (ROOT, BIN.parent)]
        command = ["unshare", "--mount", ROOT / "tests/scenarios/harness/boot-container", scratch]
        with subprocess.Popen([*command, *hidden], stdin=subprocess.DEVNULL, stdout=log,
                              stderr=log, env=ENVIRONMENT) as boot:
            eventually(lambda: boot.poll() is not None or find_init(boot), 60)
            server = Server(find_init(boot))
            if not server.init:
                log.seek(0)
                pytest.skip(f"systemd-nspawn cannot run here: {log.read().strip()[-300:]}")
            try:
                eventually(lambda: server.attempt("systemctl is-active basic.target").returncode
                           == 0, 60)
                yield server
            finally:
                os.kill(int(server.init), signal.SIGKILL)
