"""A private stack from deploy/up, running the sanitized binaries."""
import contextlib
import os
import pathlib
import re
import signal
import ssl
import subprocess
import threading
import time
import uuid

import jwt
import psycopg2
import redis
from suite.daemons import DAEMONS, TABLE

from .client import Client
from .contract import ROOT
from .people import Driver, Merchant, Operator, Rider
from .rides import cancel_searches
from .waiting import eventually

BIN = pathlib.Path(os.environ.get("FLAGFALL_TEST_BIN", ROOT / "build/test/bin"))
MODULE = BIN / "flagfall-buckets.so"
REDIS_SERVER = os.environ.get("REDIS_SERVER", "redis-server")
DATA = pathlib.Path(os.environ.get("FLAGFALL_DATA", ROOT / "../shared/data"))
DRIVER_PORT_OFFSET = 12

# GLib's slices would hide its objects from ASan.
# ASan's quarantine still outlasts hundreds of requests. Its default costs many more page faults.
SANITIZED = {"G_SLICE": "always-malloc", "UBSAN_OPTIONS": "print_stacktrace=1",
             "ASAN_OPTIONS": "quarantine_size_mb=32:malloc_context_size=10"}


def process_lives(pid):
    with contextlib.suppress(OSError):
        fields = pathlib.Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return fields[0] != "Z" or fields[17] != "1"
    return False


def readiness(url):
    """What a daemon says of itself and its stores, or nothing if it is not ready."""
    with contextlib.suppress(OSError):
        reply = Client(url).get("/readyz")
        return reply.json if reply.status == 200 else None
    return None


def is_whole(url):
    said = readiness(url)
    return said and "down" not in said.values()


def shuns_a_peer(url):
    """A breaker stays open for a moment after the daemon behind it is back."""
    return re.search(r'^flagfall_breaker_open{dependency="\w+-svc"} 1',
                     Client(url).get("/metrics").text, re.MULTILINE)


class Stack:
    """Settings are FLAGFALL_* variables, given as fresh_s=2."""
    options = ()
    daemons, databases, caches = DAEMONS, ("postgres",), ("redis",)

    def __init__(self, state, port, **settings):
        self.state, self.port, self.settings = state, port, settings
        self.env = {}
        self.copies = []
        self.connections = threading.local()

    def environment(self, **settings):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("FLAGFALL_")}
        chosen = {**self.settings, **settings}
        return {**inherited, **SANITIZED, **self.env,
                **{f"FLAGFALL_{name.upper()}": str(value) for name, value in chosen.items()}}

    def up(self):
        """Starts whatever is not running, and waits until all is ready."""
        subprocess.run([ROOT / "deploy/up", "--state", self.state, "--port", str(self.port),
                        "--bin", BIN, "--empty", "--detach", *self.options],
                       env=self.environment(), check=True)
        lines = (self.state / "env").read_text().splitlines()
        self.env = dict(line.split("=", 1) for line in lines)
        self.operator = self.person(Operator)
        eventually(self.is_in_touch)

    def is_in_touch(self):
        """market-svc's breaker may stay open, since it calls only when it has vouchers."""
        callers = [name for name in self.daemons if not name.startswith("market")]
        return (all(map(is_whole, map(self.url, self.daemons)))
                and not any(map(shuns_a_peer, map(self.url, callers))))

    def lives(self, name):
        return (self.state / f"{name}.pid").exists() and process_lives(self.pid(name))

    def mend(self):
        """up(), unless all is well, which is far cheaper to find out."""
        names = (*self.caches, *self.databases, *self.daemons, "nginx")
        if not (all(map(self.lives, names)) and self.is_in_touch()):
            self.up()

    def restore(self):
        """Undoes what a test did to the processes, and ends the searches that it left."""
        self.stop_copies()
        self.mend()
        cancel_searches(self)

    def down(self):
        """Stops everything, and fails if an invariant broke or a sanitizer spoke."""
        try:
            self.mend()
            check = self.flagfall("check")
        finally:
            self.stop_copies()
            subprocess.run([ROOT / "deploy/down", "--state", self.state], check=True)
        assert check.returncode == 0, check.stdout
        for name in self.daemons:
            stray = re.search(r'^(?!time=|{"time":).+(\n.*){0,40}', self.log(name), re.MULTILINE)
            assert not stray, f"{name}: {stray[0]}"
            assert not re.search('code(=|":")internal_error', self.log(name))
        assert not any("deadlock" in self.log(name) for name in self.databases)

    def url(self, daemon=None):
        """nginx's address, or a daemon's own."""
        return self.env[f"FLAGFALL_{daemon[:-4].upper()}_URL" if daemon else "FLAGFALL_URL"]

    @property
    def driver_url(self):
        """The driver port's address, as https://127.0.0.1:PORT."""
        return self.env["FLAGFALL_DRIVER_URL"]

    @property
    def driver_certificate(self):
        return self.state / "driver.crt"

    def driver_trust(self):
        """A client's TLS context that trusts the driver port's certificate."""
        return ssl.create_default_context(cafile=self.driver_certificate)

    def driver_settings(self, port=None):
        """For start_copy(): they give geo-svc that driver port, or else a share of the stack's."""
        return {"driver_port": port or self.port + DRIVER_PORT_OFFSET,
                "driver_certificate": self.driver_certificate,
                "driver_key": self.state / "driver.key"}

    def log(self, name):
        return (self.state / f"{name}.log").read_text()

    def pid(self, name):
        return int((self.state / f"{name}.pid").read_text())

    def kill(self, name, how=signal.SIGKILL):
        """Returns once the process has gone. up() brings it back."""
        pid = self.pid(name)
        os.kill(pid, how)
        eventually(lambda: not process_lives(pid), 30)

    @contextlib.contextmanager
    def frozen(self, name):
        os.kill(self.pid(name), signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(self.pid(name), signal.SIGCONT)

    def start_copy(self, daemon, **settings):
        """Starts one more copy of a daemon. Returns its address, and its process. A copy of
        geo-svc has no driver port unless it is given driver_settings()."""
        taken = {DRIVER_PORT_OFFSET, *(row.port_offsets[0] for row in TABLE)}
        port = self.port + [each for each in range(10, 20) if each not in taken][len(self.copies)]
        with open(self.state / f"{daemon}.log", "a") as log:
            process = subprocess.Popen([BIN / daemon, "--port", str(port)], stderr=log,
                                       env=self.environment(**settings))
        self.copies.append(process)
        url = f"http://127.0.0.1:{port}"
        eventually(lambda: readiness(url))
        return url, process

    def stop_copies(self):
        while self.copies:
            copy = self.copies.pop()
            copy.terminate()
            copy.send_signal(signal.SIGCONT)
            copy.wait()

    def flagfall(self, *arguments, **settings):
        return subprocess.run([BIN / "flagfall", *arguments], env=self.environment(**settings),
                              capture_output=True, text=True)

    def redis(self):
        return redis.Redis.from_url(self.env["FLAGFALL_REDIS_URL"])

    def database(self):
        """A connection whose transaction lasts until it commits or closes."""
        return contextlib.closing(psycopg2.connect(self.env["FLAGFALL_DATABASE_URL"]))

    def kept_connection(self):
        """This thread's own, which is made again if the server has ended it."""
        with contextlib.suppress(AttributeError, psycopg2.Error):
            with self.connections.kept as database, database.cursor() as cursor:
                cursor.execute("RESET ROLE; RESET ALL")
            return database
        self.connections.kept = psycopg2.connect(self.env["FLAGFALL_DATABASE_URL"])
        return self.connections.kept

    def disconnect(self):
        self.connections = threading.local()

    def sql(self, statement, *parameters):
        with self.kept_connection() as database, database.cursor() as cursor:
            cursor.execute(statement, parameters or None)
            return cursor.fetchall() if cursor.description is not None else None

    def token(self, role, sub, **claims):
        """Minted as a login service would, with a JWT library."""
        claims = {"sub": sub, "role": role, "exp": int(time.time()) + 3600, **claims}
        return jwt.encode(claims, self.env["FLAGFALL_TOKEN_SECRET"])

    def person(self, kind, name=None):
        name = name or f"{kind.role}-{uuid.uuid4().hex[:12]}"
        return kind(self.url(), self.token(kind.role, name), name)

    def rider(self, name=None):
        return self.person(Rider, name)

    def merchant(self):
        return self.person(Merchant)

    def driver(self, at=None, name=None):
        """A new driver, who has reported from `at` if that is given."""
        driver = self.person(Driver, name)
        if at:
            driver.report(at)
        return driver
