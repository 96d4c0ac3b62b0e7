"""The command lines of `flagfall` and the daemons, and what they say of bad settings."""
import json
import socketserver
import subprocess
import threading
import time

import jwt
import pytest

from harness.client import Client
from harness.people import box
from harness.stack import BIN, DAEMONS

FARE = "--base 250 --per-km 150 --per-minute 40 --minimum 500".split()


def run(stack, program, *arguments, given=None, **settings):
    """On nginx's port, so that a daemon which takes its settings by mistake still ends."""
    return subprocess.run([BIN / program, *arguments], input=given, text=True, capture_output=True,
                          env=stack.environment(**{"port": stack.port, **settings}), timeout=60)


@pytest.mark.parametrize("command", [*DAEMONS, "flagfall", "flagfall token", "flagfall check",
                                     "flagfall migrate", "flagfall city import",
                                     "flagfall zone import"])
def test_help_and_version_need_no_settings(command):
    program, *words = command.split()
    for flag, start in (("--help", f"Usage: {command} "), ("--version", f"{command} ")):
        said = subprocess.check_output([BIN / program, *words, flag], env={}, text=True)
        assert said.startswith(start)


def test_every_bad_setting_is_named_and_no_secret_is_shown(stack):
    result = run(stack, "geo-svc", "--fresh-s", "1.5", port="http", token_secret="hunter2",
                 redis_url="", rate_limit=0)
    assert result.returncode == 2
    assert [line.split()[1:3] for line in result.stderr.splitlines()] == [
        ["--port", "(FLAGFALL_PORT)"], ["--token-secret", "(FLAGFALL_TOKEN_SECRET)"],
        ["--rate-limit", "(FLAGFALL_RATE_LIMIT)"], ["--redis-url", "(FLAGFALL_REDIS_URL)"],
        ["--fresh-s", "(FLAGFALL_FRESH_S)"]]
    assert "hunter2" not in result.stderr


@pytest.mark.parametrize("setting", ["redis_url", "database_url", "listen"])
def test_an_address_that_is_none_is_named(stack, setting):
    result = run(stack, "geo-svc", **{setting: "hunter2 %"})
    assert result.returncode == 2, result.stderr
    assert f"FLAGFALL_{setting.upper()}" in result.stderr and "hunter2" not in result.stderr


def test_a_database_host_that_hangs_up_is_passed_over_for_the_next(stack):
    """As a proxy does whose server has died."""
    with socketserver.TCPServer(("127.0.0.1", 0), socketserver.BaseRequestHandler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        hosts = f"@127.0.0.1:{proxy.server_address[1]},"
        result = stack.flagfall("migrate",
                                database_url=stack.env["FLAGFALL_DATABASE_URL"].replace("@", hosts))
        proxy.shutdown()
    assert result.returncode == 0, result.stderr


def test_a_daemon_whose_port_is_taken_says_so(stack):
    result = run(stack, "geo-svc")
    assert result.returncode == 1
    assert f'port={stack.port} cause="Address already in use"' in result.stderr


def test_unknown_words_are_refused(stack):
    for command in ("geo-svc --wings", "geo-svc wings", "flagfall wings"):
        result = run(stack, *command.split())
        assert result.returncode == 2 and "wings" in result.stderr


def test_flagfall_token_mints_what_a_jwt_library_and_the_api_accept(stack):
    before = int(time.time())
    token = stack.flagfall("token", "--role=driver", "--sub", 'Trần "7"', "--ttl-s=600").stdout
    claims = jwt.decode(token.strip(), stack.env["FLAGFALL_TOKEN_SECRET"], ["HS256"])
    assert before <= claims.pop("exp") - 600 <= time.time()
    assert claims == {"sub": 'Trần "7"', "role": "driver"}
    assert Client(stack.url(), token.strip()).get("/v1/drivers/me").expect(200)["id"] == 'Trần "7"'


@pytest.mark.parametrize("flag, value", [("--role", "admin"), ("--sub", ""), ("--sub", "x" * 65),
                                         ("--sub", b"\xff"), ("--ttl-s", "0"),
                                         ("--token-secret", "short")])
def test_flagfall_token_names_a_bad_option(stack, flag, value):
    result = stack.flagfall("token", "--role", "rider", "--sub", "x", flag, value)
    assert result.returncode != 0 and result.stdout == "" and flag in result.stderr


def city_import(stack, name, boundary, *options, **settings):
    return run(stack, "flagfall", "city", "import", name, "-", *options, given=boundary, **settings)


def test_importing_a_city_again_keeps_the_settings_that_are_not_given(stack):
    created = city_import(stack, "again", json.dumps(box(-60, 10, -59, 11)), *FARE, "--mode=grab",
                          "--currency", "EUR", "--timezone", "Europe/Paris")
    assert created.stdout.startswith("created again: ")
    assert created.stdout.endswith("latitude -60.000 to -59.000, longitude 10.000 to 11.000\n")
    before = stack.operator.get("/v1/cities/again").expect(200)

    replaced = city_import(stack, "again", "\ufeff" + json.dumps(box(-60, 10, -59, 12)), "--base=0")
    assert replaced.stdout.startswith("replaced again: ")
    after = stack.operator.get("/v1/cities/again").expect(200)
    assert after["area_km2"] == pytest.approx(2 * before["area_km2"], rel=1e-4)
    assert after["tariff"] == {**before["tariff"], "base": 0}
    assert (after["name"], after["currency"], after["dispatch"]["mode"]) == ("again", "EUR", "grab")


def test_an_import_names_the_options_that_are_wrong_or_missing(stack):
    result = city_import(stack, "lacking", json.dumps(box(1, 1, 2, 2)), "--mode=x", "--base=1")
    assert result.returncode == 1
    assert [line.split(": ")[1].split()[0] for line in result.stderr.splitlines()] == [
        "--currency", "--timezone", "--per-km", "--per-minute", "--minimum", "--mode"]


def test_an_import_says_why_it_could_not_be_made(stack, tmp_path):
    square, unused_url = json.dumps(box(1, 1, 2, 2)), f"http://127.0.0.1:{stack.port + 9}"
    for result, cause in (
            (stack.flagfall("city", "import", "x", tmp_path / "absent"), "No such file"),
            (stack.flagfall("city", "import", "x"), "needs a city's id and a file"),
            (city_import(stack, "x", '{\n"type": Polygon}'), "line 2, column"),
            (city_import(stack, "a/b", square), "id must be"),
            (city_import(stack, "x", square, url=unused_url), f"no reply from {unused_url}"),
            (city_import(stack, "x", square, token_secret="x" * 32), "not signed with")):
        assert (result.returncode, result.stdout) == (1, "")
        assert cause in result.stderr and len(result.stderr.splitlines()) == 1
