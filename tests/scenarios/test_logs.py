"""What the logs may hold, and what nobody can put into them."""
import re

from harness.client import Client
from harness.people import shifted
from harness.stack import DAEMONS
from harness.wire import exchange, request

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
            "time", "level", "event", "request_id", "method", "route", "status", "role", "caller",
            "duration_ms"]


def test_a_request_id_follows_the_calls_between_daemons(stack, town):
    rider = stack.rider()
    headers = {"X-Request-Id": rider.id}
    rider.post("/v1/ride-requests", rider.ride(town), headers=headers).expect(201)
    assert all(f"request_id={rider.id} " in stack.log(name) for name in DAEMONS)
