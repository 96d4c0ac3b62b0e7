"""Tokens, roles and rate limits."""
import base64
import hmac
import json
import re
import time

import jwt
import pytest

from harness.client import Client
from harness.contract import SPEC
from harness.waiting import eventually
from harness.wire import Wire, request

PLACE = "/v1/places?lat=1&lon=1"
ROLES = ("rider", "driver", "operator", "service")


def status_with(stack, token):
    return Client(stack.url(), token).get(PLACE).status


def encoded(data):
    data = data if isinstance(data, bytes) else json.dumps(data).encode()
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def signed(stack, header, claims):
    """With the right secret, whatever the parts say."""
    message = f"{encoded(header)}.{encoded(claims)}"
    key = stack.env["FLAGFALL_TOKEN_SECRET"].encode()
    return f"{message}.{encoded(hmac.digest(key, message.encode(), 'sha256'))}"


def good_claims():
    return {"sub": "someone", "role": "rider", "exp": time.time() + 3600}


@pytest.mark.parametrize("header", [None, "", "Bearer", "Bearer x", "Bearer ..", "Basic eDp5"])
def test_a_request_without_a_token_is_refused(stack, header):
    headers = {} if header is None else {"Authorization": header}
    reply = Client(stack.url()).call("GET", PLACE, headers=headers)
    assert reply.refusal == (401, "unauthenticated")
    assert reply.headers["WWW-Authenticate"] == "Bearer"


def test_only_hs256_with_the_secret_will_do(stack):
    claims, secret = good_claims(), stack.env["FLAGFALL_TOKEN_SECRET"]
    assert status_with(stack, signed(stack, {"alg": "HS256", "kid": "1"}, claims)) == 200
    for token in (jwt.encode(claims, None, "none"), jwt.encode(claims, secret, "HS512"),
                  jwt.encode(claims, "another secret"), jwt.encode(claims, ""),
                  signed(stack, {"alg": "none"}, claims), signed(stack, {}, claims),
                  signed(stack, {"alg": "HS256", "crit": ["b64"]}, claims),
                  signed(stack, b"", claims), signed(stack, {"alg": "HS256"}, b"[")):
        assert status_with(stack, token) == 401, token


@pytest.mark.parametrize("claim, values", [
    ("sub", [None, "", 7, "x" * 65, "a\0b"]), ("role", [None, "admin", "Rider", ["rider"]]),
    ("exp", [None, "9999999999", 1, -1e300]), ("nbf", [4e9, "4000000000", "soon", True, [1]]),
    ("aud", ["billing", "", ["billing", "Flagfall"], [], 7, {"flagfall": 1}])])
def test_a_token_with_a_wrong_claim_is_refused(stack, claim, values):
    for value in values:
        claims = {**good_claims(), claim: value}
        if value is None:
            del claims[claim]
        assert status_with(stack, signed(stack, {"alg": "HS256"}, claims)) == 401, value


def test_a_token_that_names_flagfall_among_its_audiences_is_taken(stack):
    for audience in "flagfall", ["billing", "flagfall"]:
        assert status_with(stack, stack.token("rider", "someone", aud=audience, nbf=1)) == 200


def test_a_token_that_is_in_the_cache_cannot_be_tampered_with(stack):
    token = stack.token("rider", "mallory")
    assert status_with(stack, token) == 200
    header, claims, signature = token.split(".")
    other_claims = stack.token("rider", "malloRy").split(".")[1]
    for forged in (f"{header}.{other_claims}.{signature}", f"{header}.{claims}.", f"{token}=",
                   f"{header}.{claims}.{signature.swapcase()[:30]}{signature[30:]}", token[1:]):
        assert status_with(stack, forged) == 401, forged
    assert status_with(stack, token) == 200


def test_a_token_that_is_in_the_cache_expires(stack):
    def accepted_token():
        token = stack.token("rider", "brief", exp=time.time() + 1)
        return status_with(stack, token) == 200 and token

    token = eventually(accepted_token)
    eventually(lambda: status_with(stack, token) == 401)


def test_each_route_admits_just_the_roles_that_the_openapi_file_lists(stack):
    for path, operations in SPEC["paths"].items():
        for method, operation in operations.items():
            if method == "parameters" or not operation.get("x-roles"):  # it takes no token
                continue
            if path.endswith("/sos"):
                continue  # no body is invalid for these; test_alarms.py tries their roles
            # The query or the body is invalid, so a caller who is let in changes nothing.
            call = method.upper(), re.sub(r"{\w+}", "x", path) + "?unknown=1", b"{"
            clients = {role: Client(stack.url(), stack.token(role, "prober")) for role in ROLES}
            statuses = {role: client.call(*call).status for role, client in clients.items()}
            refused = 422 if method == "get" and "101" not in operation["responses"] else 400
            assert statuses == {role: refused if role in operation["x-roles"] else 403
                                for role in ROLES}, call
            assert Client(stack.url()).call(*call).status == 401, call


def flood(url, person, count):
    with Wire(url, request("GET", PLACE, token=person.token) * count) as wire:
        return [wire.reply("GET", PLACE).refusal for _ in range(count)]


def test_a_caller_who_floods_gets_429_and_nobody_else_does(stack):
    url, rider = stack.url("geo-svc"), stack.rider()
    assert set(flood(url, rider, 50)) == {(200, None)}
    eventually(lambda: (429, "rate_limited") in flood(url, rider, 300))
    assert set(flood(url, stack.rider(), 50)) == {(200, None)}
    assert set(flood(url, stack.operator, 400)) == {(200, None)}
    eventually(lambda: rider.get(PLACE).status == 200)
