"""docs/openapi.yaml is valid, and says what the tables in the code say."""
import json
import pathlib
import re

import jsonschema
import pytest

from harness.client import Client
from harness.contract import ROOT, SPEC, strict
from harness.stack import DAEMONS

OPENAPI_SCHEMA = pathlib.Path("/usr/share/openapi-specification/schemas/v3.0/schema.json")
OPERATIONS = {(method.upper(), path): operation for path, item in SPEC["paths"].items()
              for method, operation in item.items() if method != "parameters"}
PROBLEMS = dict(re.findall(r"X\((\w+), +(\d+),", (ROOT / "common/api/problem.h").read_text()))


def routes_of(stack, daemon):
    """A daemon has a series of metrics for each row of its tables."""
    metrics = Client(stack.url(daemon)).get("/metrics").text
    return set(re.findall(r'flagfall_request_seconds_count{method="(\w+)",route="(.+)"}', metrics))


def test_the_file_is_valid_openapi():
    jsonschema.Draft4Validator(json.loads(OPENAPI_SCHEMA.read_text())).validate(SPEC)
    assert "$ref" not in json.dumps(strict(SPEC))


def test_each_operation_declares_its_roles_and_the_names_in_its_path():
    for (_, path), operation in OPERATIONS.items():
        assert ("x-roles" in operation) == path.startswith("/v1/"), path
        parameters = strict(SPEC["paths"][path].get("parameters", [])
                            + operation.get("parameters", []))
        declared = [each["name"] for each in parameters if each["in"] == "path"]
        assert declared == re.findall(r"{(\w+)}", path)


@pytest.mark.parametrize("daemon", DAEMONS)
def test_the_file_has_just_the_public_routes_of(stack, daemon):
    served = {route for route in routes_of(stack, daemon) if not route[1].startswith("/internal/")}
    assert served == {route for route, operation in OPERATIONS.items()
                      if operation["tags"][0] in (daemon, "health")}


@pytest.mark.parametrize("daemon", DAEMONS)
def test_nginx_sends_each_public_route_to(stack, daemon):
    """It fails if the daemon's row in deploy/daemons.txt lacks a path, since the daemon that then
    gets the request has no such route."""
    for method, route in routes_of(stack, daemon):
        if route.startswith("/v1/"):
            path = re.sub(r"{\w+}", "x", route)
            direct, proxied = (Client(url).send(method, path).getresponse().status
                               for url in (stack.url(daemon), stack.url()))
            assert direct == proxied, route


def test_the_other_routes_are_for_services_alone(stack):
    internal = [(stack.url(daemon), route) for daemon in DAEMONS
                for route in routes_of(stack, daemon) if route not in OPERATIONS]
    assert internal
    for url, route in internal:
        assert Client(url).call(*route).status == 401
        for role in ("rider", "driver", "operator"):
            assert Client(url, stack.token(role, "prober")).call(*route).status == 403


def choices_in(refusal):
    """A daemon that refuses a choice lists those of its own table."""
    [fault] = [each["message"] for each in refusal.expect(422)["errors"]
               if each["message"].startswith("must be one of: ")]
    return fault.removeprefix("must be one of: ").split(", ")


@pytest.mark.parametrize("schema, role, method, path, body", [
    ("VehicleClass", "driver", "PUT", "/v1/drivers/me", {"vehicle": {"class": "?"}}),
    ("Features.items", "driver", "PUT", "/v1/drivers/me", {"vehicle": {"features": ["?"]}}),
    ("Product", "rider", "POST", "/v1/quotes", {"product": "?"}),
    ("Pricing", "operator", "PUT", "/v1/cities/x", {"tariff": {"pricing": "?"}}),
    ("Dispatch.mode", "operator", "PUT", "/v1/cities/x", {"dispatch": {"mode": "?"}}),
    ("Dispatch.policy", "operator", "PUT", "/v1/cities/x", {"dispatch": {"policy": "?"}}),
    ("Zone.kind", "operator", "PUT", "/v1/cities/choices/zones/x", {"kind": "?"}),
    ("Status", "operator", "GET", "/v1/trips?status=x", None),
    ("Purchase.status", "operator", "GET", "/v1/orders?status=x", None),
    ("Auction.status", "operator", "GET", "/v1/auctions?status=x", None),
    ("Payment.status", "operator", "GET", "/v1/payments?status=x", None),
])
def test_the_file_has_just_the_choices_that_the_daemons_take(stack, schema, role, method, path,
                                                             body):
    """The pages' own lists are generated from the file, so this holds those too."""
    name, _, member = schema.partition(".")
    described = SPEC["components"]["schemas"][name]
    if member:
        described = described.get("properties", described)[member]
    if "/zones/" in path:
        stack.operator.new_town(name="choices")
    caller = Client(stack.url(), stack.token(role, "chooser"))
    assert choices_in(caller.call(method, path, body)) == described["enum"]


def test_the_file_has_just_the_problems_of_the_table():
    assert SPEC["components"]["schemas"]["Problem"]["properties"]["code"]["enum"] == list(PROBLEMS)


def test_the_problems_of_nginx_are_in_the_table(stack):
    returns = re.findall(r"return ([45]\d+) '(.+)';", (stack.state / "nginx/api.conf").read_text())
    assert returns
    for status, text in returns:
        document = json.loads(text.replace(r"\'", "'"))
        assert status == str(document["status"]) == PROBLEMS[document["code"]]
        assert document["type"] == f"urn:flagfall:problem:{document['code']}"
