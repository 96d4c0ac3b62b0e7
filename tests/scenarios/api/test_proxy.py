"""nginx forwards the public API and nothing else, and its own refusals are problem documents."""
import pytest

from harness.wire import Wire, exchange, request

PRIVATE = [("GET", "/metrics"), ("GET", "/healthz"), ("GET", "/readyz"),
           ("POST", "/internal/epoch"), ("POST", "/internal/rounds"),
           ("GET", "/problem/outcome_unknown")]
DISGUISES = ["{}", "/{}", "/v1/..{}", "/v1/cities/../..{}", "/v1/%2e%2e{}", "/v1/..%2f.{}",
             "/v1{}", "/v1/..;{}", "{}?/../../v1/trips", "{}#/../../v1/trips", "http://test{}"]


def test_private_routes_are_out_of_reach_in_any_disguise(stack):
    token = stack.token("service", "someone")
    direct = exchange(stack.url("geo-svc"), request("GET", "/metrics"), "GET", "/metrics")
    assert "flagfall_requests_total" in direct.text
    for method, path in PRIVATE:
        for disguise in DISGUISES:
            reply = exchange(stack.url(), request(method, disguise.format(path), token=token))
            assert reply.refusal == (404, "not_found"), disguise.format(path)


@pytest.mark.parametrize("target", ["/internal/epoch/../../v1/trips",
                                    "/internal/epoch/..%2f..%2fv1%2fcities"])
def test_a_path_that_only_nginx_takes_for_public_is_not_forwarded(stack, target):
    """A daemon reads the path as it was sent, and could match the dots to a route's {id}."""
    reply = exchange(stack.url(), request("POST", target, token=stack.token("service", "someone")))
    assert (reply.status, reply.headers["X-Request-Id"]) == (404, None)


@pytest.mark.parametrize("data", [
    b"\x16\x03\x01\x02\x00\r\n\r\n",
    b"GET /v1/places HTTP/1.1\r\n\r\n",
    b"GET /v1/places HTTP/3.0\r\n\r\n",
    request("GET", "/v1/%zz"),
    request("GET", "/v1/../../metrics"),
    request("POST", "/v1/locations", "Content-Length: 1", "Content-Length: 2"),
    request("POST", "/v1/locations", "Content-Length: 1", "Transfer-Encoding: chunked"),
    request("POST", "/v1/locations", "Transfer-Encoding: gzip"),
    request("POST", "/v1/locations", "Transfer-Encoding: chunked") + b"zz\r\n",
], ids=["TLS", "no host", "version", "escape", "above the root", "two lengths", "length and chunks",
        "coding", "chunk size"])
def test_malformed_requests_get_problem_documents(stack, data):
    assert exchange(stack.url(), data).refusal == (400, "malformed_request")


def test_the_body_of_a_head_request_does_not_reach_a_daemon_as_a_request(stack):
    token = stack.operator.token
    with Wire(stack.url()) as wire:
        for _ in range(3):
            wire.send(request("HEAD", "/v1/cities", token=token, body=request("GET", "/metrics")))
            assert wire.reply("HEAD").status == 200
            wire.send(request("GET", "/v1/cities", token=token))
            assert "cities" in wire.reply("GET", "/v1/cities").expect(200)


def test_a_body_that_stalls_behind_nginx_gets_the_daemons_refusal(stack):
    whole = request("POST", "/v1/quotes", token=stack.rider().token, body={"seats": 1})
    assert exchange(stack.url(), whole[:-3]).refusal == (408, "request_timeout")
