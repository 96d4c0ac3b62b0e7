"""deploy/up and deploy/down, as a newcomer would run them."""
import contextlib
import os
import pathlib
import shutil
import socket
import ssl
import subprocess
import tempfile
import time

import pytest
from suite.daemons import TABLE

from conftest import free_ports, is_listening
from harness.contract import ROOT
from harness.links import link_of
from harness.stack import BIN, DAEMONS, Stack, process_lives

PROCESSES = ("postgres", "redis", "nginx", *DAEMONS)


def script(name, *arguments, root=ROOT, **options):
    return subprocess.run([root / "deploy" / name, *map(str, arguments)], text=True,
                          capture_output=True, **options)


def up(stack, binaries=BIN, **options):
    return script("up", "--state", stack.state, "--port", stack.port, "--bin", binaries, "--empty",
                  "--detach", env=stack.environment(), **options)


def family(pid):
    children = pathlib.Path(f"/proc/{pid}/task/{pid}/children")
    return [pid, *map(int, children.read_text().split() if children.exists() else [])]


def assert_down_leaves_nothing(stack, **options):
    pids = [pid for name in PROCESSES for pid in family(stack.pid(name))]
    assert script("down", f"--state={stack.state}", **options).returncode == 0
    assert [pid for pid in pids if process_lives(pid)] == []
    assert not any(map(is_listening, range(stack.port, stack.port + 20)))
    assert list(stack.state.glob("*.pid")) == []


@pytest.fixture
def site(tmp_path):
    """A stack that has not been started."""
    site = Stack(tmp_path / "my state's folder", free_ports())
    yield site
    script("down", "--state", site.state)


def test_a_rerun_starts_only_what_is_not_running_and_the_data_outlasts_a_stop(site):
    site.up()
    town, env = site.operator.new_town(), site.env
    assert [(site.state / name).stat().st_mode & 0o77 for name in ("env", "secrets")] == [0, 0]
    before = {name: site.pid(name) for name in PROCESSES}
    site.kill("geo-svc")
    assert site.operator.get("/v1/places", **town).status == 503
    site.up()
    assert [name for name in PROCESSES if site.pid(name) != before[name]] == ["geo-svc"]
    moved = up(Stack(site.state, site.port + 10))
    assert f"running on port {site.port}" in moved.stderr

    assert_down_leaves_nothing(site)
    assert script("down", "--state", site.state).returncode == 0
    site.up()
    assert site.env == env
    assert site.operator.get("/v1/places", **town).expect(200)["city"]


def test_what_another_version_left_running_is_replaced(site):
    site.up()
    before = {name: site.pid(name) for name in PROCESSES}
    for name in ("redis.conf", "nginx/api.conf", "migrate.log"):
        with open(site.state / name, "a") as file:
            file.write("# as another version had it\n")
    site.up()
    assert [name for name in PROCESSES if site.pid(name) == before[name]] == ["postgres"]
    site.operator.get("/v1/sales").expect(200)


def test_a_rerun_gives_an_old_geo_svc_its_driver_port_and_renews_the_certificate(site):
    site.up()
    before, key = site.pid("geo-svc"), (site.state / "driver.key").read_text()
    (site.state / "geo-svc.conf").write_text("# as another version had it\n")
    subprocess.run(["openssl", "x509", "-in", site.driver_certificate, "-days", "20", "-key",
                    site.state / "driver.key", "-out", site.driver_certificate], check=True)
    site.up()
    assert site.pid("geo-svc") != before and (site.state / "driver.key").read_text() == key
    for host in ("127.0.0.1", "localhost"):
        with link_of(site, site.driver(), site.driver_url.replace("127.0.0.1", host)) as link:
            end = ssl.cert_time_to_seconds(link.socket.getpeercert()["notAfter"])
            assert end > time.time() + 365 * 86400


@pytest.mark.parametrize("offset, purpose", [(6, "postgres"), (12, "drivers' phones")])
def test_a_port_in_use_is_named_and_its_owner_is_left_alone(site, offset, purpose):
    with socket.create_server(("127.0.0.1", site.port + offset)) as owner:
        result = up(site)
        assert result.returncode == 1
        assert f"port {site.port + offset}, for {purpose}, is in use" in result.stderr
        owner.settimeout(5)
        with owner.accept()[0] as probe:
            assert probe.recv(1) == b""


def test_down_spares_a_process_that_has_been_given_an_old_id(site):
    site.state.mkdir()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stranger:
        for name, text in (("secrets", "x"), ("redis.pid", stranger.pid), ("redis.mark", "0 0")):
            (site.state / name).write_text(f"{text}\n")
        assert script("down", "--state", site.state).returncode == 0
        assert stranger.poll() is None


def test_wrong_arguments_are_refused(site):
    assert "no stack in" in script("down", "--state", site.state).stderr
    assert script("down", "--state", site.state, "--wings").returncode == 2
    assert "--port must be" in up(Stack(site.state, 70000)).stderr


@contextlib.contextmanager
def checkout_of(user):
    """A copy, since the real one may lie where that user cannot read."""
    with tempfile.TemporaryDirectory() as folder:
        root = pathlib.Path(folder)
        for part in ("common/api", "deploy", "docs", "redis", "sim/demo", "sql", "web"):
            shutil.copytree(ROOT / part, root / part)
        (root / "bin").mkdir()
        for program in (*DAEMONS, "flagfall", "flagfall-buckets.so"):
            shutil.copy(BIN / program, root / "bin")
        subprocess.run(["chown", "-R", user, root], check=True)
        if subprocess.run(["test", "-x", root / "deploy/up"], user=user).returncode != 0:
            pytest.skip(f"{user} cannot run programs under {root}")
        yield root


@pytest.mark.skipif(os.geteuid() != 0, reason="every other test is an ordinary user's already")
def test_an_ordinary_user_can_run_a_stack():
    with checkout_of("nobody") as root:
        stack = Stack(root / "state", free_ports())
        as_user = {"root": root, "cwd": root, "user": "nobody", "group": "nogroup",
                   "extra_groups": []}
        try:
            result = up(stack, root / "bin", **as_user)
            assert result.returncode == 0, result.stderr
            assert {pathlib.Path(f"/proc/{stack.pid(name)}").owner() for name in PROCESSES} == {
                "nobody"}
            assert_down_leaves_nothing(stack, **as_user)
        finally:
            script("down", "--state", stack.state)


def test_no_two_processes_of_the_table_share_a_port():
    offsets = [offset for row in TABLE for offset in row.port_offsets]
    # nginx has 0, the stores 5 to 8, the tests 9 to 11, and the driver port 12.
    assert len(set(offsets)) == len(offsets) and set(offsets) <= {*range(1, 5), *range(13, 20)}
