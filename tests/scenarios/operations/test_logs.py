"""What the logs may hold, and what nobody can put into them."""
import json
import re
import subprocess

from harness.client import Client
from harness.people import shifted
from harness.stack import BIN, DAEMONS
from harness.waiting import eventually
from harness.wire import exchange, request

SETTINGS = {"log_format": "json", "round_ms": 100}
RIDE_DAEMONS = set(DAEMONS) - {"map-svc", "market-svc"}
PAIR = r'(\w+)=("(?:[^"\\]|\\.)*"|[^\s"=]+)'


def test_logs_hold_no_token_secret_or_coordinate(stack, town):
    spot = {name: round(degrees + 0.0123457, 7) for name, degrees in town.items()}
    rider, driver = stack.rider(), stack.driver(spot)
    driver.take(rider.book(spot), "arrive", "start", "complete")
    rider.get("/v1/nearby", **spot, limit=0).expect(422)
    rider.get("/v1/nowhere", **spot, token=rider.token).expect(404)
    driver.post("/v1/locations", f"{spot['lat']} {spot['lon']}".encode()).expect(400)
    Client(stack.url(), rider.token + "x").get("/v1/places", **spot).expect(401)
    exchange(stack.url(), request("POST", f"/v1/places?lat={spot['lat']}", "Content-Length: 99999"))

    logs = "".join(map(stack.log, (*DAEMONS, "nginx", "postgres", "redis")))
    assert rider.id in logs
    passwords = re.findall(r":(\w+)@", " ".join(stack.env.values()))
    for secret in (*(person.token.split(".")[2] for person in (rider, driver, stack.operator)),
                   stack.env["FLAGFALL_TOKEN_SECRET"], *passwords,
                   *(str(abs(degrees))[:-2] for degrees in spot.values())):
        assert secret not in logs


def test_a_successful_report_is_not_logged(stack, town):
    driver = stack.driver(town)
    driver.report(shifted(town, north_m=20000))
    assert driver.id not in stack.log("geo-svc")


def test_hostile_ids_cannot_forge_a_pair_or_a_line(stack):
    for name in ("x\ntime=1 event=forged", 'x" event=forged y="', "x\\", "\x1b[2J\r\u2028"):
        headers = {"X-Request-Id": 'x event=forged "'}
        reply = stack.rider(name).call("GET", "/v1/cities", headers=headers)
        request_id = reply.headers["X-Request-Id"]
        assert re.fullmatch("[0-9a-f]{16}", request_id)

        [line] = [line for line in stack.log("geo-svc").splitlines() if request_id in line]
        assert re.fullmatch(f"({PAIR} )*{PAIR}", line) and line.isprintable()
        assert [key for key, _ in re.findall(PAIR, line)] == [
            "time", "level", "daemon", "event", "request_id", "method", "route", "status", "role",
            "caller", "duration_ms"]


def test_a_request_id_follows_the_calls_between_daemons(stack, town):
    rider = stack.rider()
    headers = {"X-Request-Id": rider.id}
    rider.post("/v1/ride-requests", rider.ride(town), headers=headers).expect(201)
    assert all(f"request_id={rider.id} " in stack.log(name) for name in RIDE_DAEMONS)


def test_ids_in_any_script_can_be_searched_for(stack):
    stack.rider("Zoë-山田-🚕").get("/v1/cities").expect(200)
    assert " caller=Zoë-山田-🚕 " in stack.log("geo-svc")


def records(stack, **wanted):
    lines = [json.loads(line) for name in DAEMONS for line in stack.log(name).splitlines()]
    return [line for line in lines if wanted.items() <= line.items()]


def test_a_request_id_leads_to_its_trip_and_all_that_befalls_it(own_stack):
    town = own_stack.operator.new_town()
    rider, driver = own_stack.rider(), own_stack.driver(town)
    reply = rider.post("/v1/ride-requests", rider.ride(town))
    driver.take(reply.expect(201), "arrive", "start", "complete")

    lines = records(own_stack, request_id=reply.headers["X-Request-Id"])
    assert {line["daemon"] for line in lines} == RIDE_DAEMONS
    [trip_id] = [line["trip_id"] for line in lines if "trip_id" in line]
    assert trip_id == reply.json["id"]
    story = records(own_stack, trip_id=trip_id)
    assert sorted(line.get("outcome", "offered") for line in story) == sorted(
        ["requested", "offered", "accepted", "arrived", "in_progress", "completed"])
    [last] = records(own_stack, request_id=story[-1]["request_id"], event="request")
    assert (last["caller"], last["status"]) == (driver.id, 200)
    assert isinstance(last["duration_ms"], (int, float))


def test_json_lines_give_back_any_id_as_text(own_stack):
    for name in ("200", 'x","event":"forged', "x\\", "\n\x1b\x7f\x9b\u2028\u202e\U000e0001", "山田"):
        reply = own_stack.rider(name).get("/v1/cities")
        [line] = records(own_stack, request_id=reply.headers["X-Request-Id"])
        assert line["caller"] == name
    assert "山田" in own_stack.log("geo-svc")
    assert all(line.isprintable() for line in own_stack.log("geo-svc").split("\n"))


def test_json_lines_are_valid_for_bytes_that_are_not_text(own_stack, tmp_path):
    """PostgreSQL's complaint repeats the name of the socket's folder, which is not UTF-8."""
    url = f"postgresql:///flagfall?host={tmp_path}/%FF%ED%A0%80%C3"
    log = tmp_path / "log"
    with open(log, "wb") as to:
        daemon = subprocess.Popen([BIN / "geo-svc", "--port", str(own_stack.port + 19)], stderr=to,
                                  env=own_stack.environment(database_url=url))
    try:
        eventually(lambda: b"dependency_down" in log.read_bytes())
    finally:
        daemon.terminate()
        daemon.wait()
    lines = [json.loads(line) for line in log.read_text(encoding="utf-8").splitlines()]
    assert any("/" + "\ufffd" * 5 in line.get("cause", "") for line in lines)


def test_what_postgresql_says_at_login_stays_out_of_the_log(faulty_stack):
    """It warns each new session of a setting that it cannot apply."""
    stack = faulty_stack
    stack.sql("ALTER ROLE ALL SET default_text_search_config = 'nowhere'")
    try:
        login = ["psql", stack.env["FLAGFALL_DATABASE_URL"], "--command", ""]
        assert "nowhere" in subprocess.run(login, capture_output=True, text=True).stderr
        stack.start_copy("trip-svc")
        assert stack.flagfall("check").stderr == ""
    finally:
        stack.sql("ALTER ROLE ALL RESET default_text_search_config")
    assert all(map(json.loads, stack.log("trip-svc").splitlines()))


def test_an_unknown_format_stops_the_start(stack):
    result = subprocess.run([BIN / "trip-svc", "--check-config"], capture_output=True, text=True,
                            env=stack.environment(log_format="xml"))
    assert result.returncode == 2 and "FLAGFALL_LOG_FORMAT" in result.stderr
