"""The daemons' HTTP/1.1, byte by byte: where one request ends and the next begins."""
import json

import pytest

from harness.geo import sightings
from harness.wire import Wire, chunked, exchange, request

HEALTH = request("GET", "/healthz")
REPORT = ("POST", "/v1/locations")


@pytest.fixture
def url(stack):
    return stack.url("geo-svc")


def report(driver, *headers, body=None):
    return request(*REPORT, *headers, token=driver.token, body=body)


def assert_refused_and_closed(url, data, refusal):
    with Wire(url, data) as wire:
        reply = wire.reply()
        assert (reply.refusal, reply.headers["Connection"]) == (refusal, "close")
        assert wire.rest() == b""


@pytest.mark.parametrize("method", ["HEAD", "GET"])
def test_the_body_of_a_head_or_get_is_not_taken_for_a_request(url, method):
    hidden = request("GET", "/metrics")
    with Wire(url, request(method, "/healthz", body=hidden)
              + request("GET", "/readyz", "Connection: close")) as wire:
        first = wire.reply(method, "/healthz")
        assert first.headers["Content-Length"] == str(len('{"status":"ok"}'))
        assert wire.reply("GET", "/readyz").expect(200)["status"] == "ready"
        assert wire.rest() == b""


FRAMINGS = {
    "two lengths": ["Content-Length: 5", "Content-Length: 0"],
    "a list of lengths": ["Content-Length: 5, 0"],
    "a negative length": ["Content-Length: -5"],
    "a signed length": ["Content-Length: +5"],
    "a length in hex": ["Content-Length: 0x5"],
    "a length with a gap": ["Content-Length: 0 5"],
    "an empty length": ["Content-Length:"],
    "a length beyond 64 bits": ["Content-Length: 18446744073709551621"],
    "a space before the colon": ["Content-Length : 5"],
    "a tab before the colon": ["Transfer-Encoding\t: chunked"],
    "a length, then chunks": ["Content-Length: 5", "Transfer-Encoding: chunked"],
    "chunks, then a length": ["Transfer-Encoding: chunked", "Content-Length: 5"],
    "identity and a length": ["Transfer-Encoding: identity", "Content-Length: 5"],
    "an unknown coding": ["Transfer-Encoding: xchunked"],
    "an empty coding": ["Transfer-Encoding:", "Content-Length: 5"],
    "a coding after chunked": ["Transfer-Encoding: chunked, identity"],
    "a coding before chunked": ["Transfer-Encoding: gzip, chunked"],
    "chunked twice": ["Transfer-Encoding: chunked, chunked"],
    "two coding headers": ["Transfer-Encoding: chunked", "Transfer-Encoding: identity"],
    "a bare carriage return": ["X: 1\rContent-Length: 5"],
    "two tokens": ["Authorization: Bearer a", "authorization: Bearer b"],
}


@pytest.mark.parametrize("headers", FRAMINGS.values(), ids=FRAMINGS)
def test_a_head_that_could_be_read_in_two_ways_ends_the_connection(url, headers):
    data = request("GET", "/healthz", *headers) + b"0\r\n\r\n" + HEALTH
    assert_refused_and_closed(url, data, (400, "malformed_request"))


CHUNKS = request("GET", "/healthz", "Transfer-Encoding: chunked")
GARBAGE = {
    "TLS": b"\x16\x03\x01\x02\x00\x01\x00\x01\xfc\x03\x03",
    "HTTP/2": b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n",
    "no version": b"GET /healthz\r\n\r\n",
    "a tunnel": b"CONNECT test:1 HTTP/1.1\r\n\r\n",
    "NUL in the target": b"GET /healthz\0x HTTP/1.1\r\n\r\n",
    "a head that ends in a bare carriage return": HEALTH[:-1] + b"x",
    "a chunk size that is no number": CHUNKS + b"zz\r\n",
    "a chunk size beyond 64 bits": CHUNKS + b"10000000000000001\r\nx\r\n0\r\n\r\n",
    "a chunk longer than its size": CHUNKS + b"1\r\nxyz0\r\n\r\n",
}


@pytest.mark.parametrize("data", GARBAGE.values(), ids=GARBAGE)
def test_what_is_not_http_gets_a_problem_document(url, data):
    assert_refused_and_closed(url, data + HEALTH, (400, "malformed_request"))


def test_a_chunked_body_is_read_and_its_trailers_are_not_headers(stack, url, town):
    driver = stack.driver()
    body = chunked(json.dumps(town).encode(), 7).replace(b"7\r\n", b"7;note=1\r\n", 1)
    trailed = body[:-2] + f"Authorization: Bearer {driver.token}\r\n\r\n".encode()
    with Wire(url, request(*REPORT, "Transfer-Encoding: chunked") + trailed) as wire:
        assert wire.reply().refusal == (401, "unauthenticated")
        wire.send(report(driver, "transfer-encoding:  Chunked ") + trailed)
        wire.reply(*REPORT).expect(200)
    assert sightings(stack, driver, town) == [town]


def test_a_client_that_expects_100_continue_is_told_to_go_on(stack, url, town):
    body = json.dumps(town).encode()
    with Wire(url, report(stack.driver(), "Expect: 100-continue", body=body)[:-len(body)]) as wire:
        assert wire.reader.read(25) == b"HTTP/1.1 100 Continue\r\n\r\n"
        wire.send(body)
        wire.reply(*REPORT).expect(200)


@pytest.mark.parametrize("length", [10, 10**7])
def test_a_client_that_expects_100_continue_is_not_asked_for_a_body_in_vain(url, length):
    head = request("PUT", "/v1/cities/x", "Expect: 100-continue", f"Content-Length: {length}")
    with Wire(url, head) as wire:
        assert wire.reader.peek().startswith(b"HTTP/1.1 401 ")
        assert wire.reply().headers["Connection"] == "close"


def test_pipelined_requests_are_answered_in_order(stack, url, town):
    driver = stack.driver()
    kinds = [(lambda tag: report(driver, tag, body=town) + b"\r\n", REPORT, 200),
             (lambda tag: request("GET", "/healthz", tag), ("GET", "/healthz"), 200),
             (lambda tag: request("PUT", "/nowhere", tag, body=b"x" * 900), (), 404)] * 100
    data = b"".join(make(f"X-Request-Id: n{i}") for i, (make, _, _) in enumerate(kinds))
    with Wire(url, data) as wire:
        for i, (_, route, status) in enumerate(kinds):
            reply = wire.reply(*route)
            assert (reply.status, reply.headers["X-Request-Id"]) == (status, f"n{i}")


def test_requests_may_arrive_a_byte_at_a_time(stack, url, town):
    data = report(stack.driver(), body=town) + HEALTH
    with Wire(url) as wire, Wire(url) as other:
        for byte in data:
            wire.send(bytes([byte]))
            other.send(HEALTH)  # by its reply, the byte has been read on its own
            other.reply("GET", "/healthz")
        assert wire.reply(*REPORT).expect(200)["accepted"] == 1
        wire.reply("GET", "/healthz").expect(200)


@pytest.mark.parametrize("data", [request("GET", "/healthz", "Connection: close"),
                                  b"GET /healthz HTTP/1.0\r\n\r\n"], ids=["close", "HTTP/1.0"])
def test_nothing_is_served_after_a_last_request(url, data):
    with Wire(url, data + HEALTH) as wire:
        wire.reply("GET", "/healthz").expect(200)
        assert wire.rest() == b""


def test_an_offer_of_another_protocol_is_ignored(stack, url, town):
    data = report(stack.driver(), "Connection: Upgrade", "Upgrade: h2c", body=town)
    with Wire(url, data * 2) as wire:
        assert [wire.reply(*REPORT).expect(200)["accepted"] for _ in range(2)] == [1, 1]


@pytest.fixture(params=["geo-svc", None], ids=["direct", "nginx"])
def either_url(request, stack):
    return stack.url(request.param)


def test_an_oversized_head_is_a_problem_document(either_url):
    for data in (request("GET", "/v1/places?" + "x" * 17000),
                 request("GET", "/v1/places", "Cookie: " + "x" * 17000),
                 request("GET", "/v1/places", *[f"X-{i}: {'x' * 90}" for i in range(180)])):
        assert exchange(either_url, data).refusal == (431, "headers_too_large")


def test_an_oversized_body_is_a_problem_document_and_changes_nothing(stack, either_url, town):
    driver = stack.driver()
    fits = json.dumps(town).encode().ljust(64 * 1024)
    for data in (report(driver, "Content-Length: 65537"),
                 report(driver, body=fits * 8),
                 report(driver, "Transfer-Encoding: chunked") + chunked(fits + b" ", 4000),
                 request("PUT", "/v1/cities/x", f"Content-Length: {16 * 2**20 + 1}",
                         token=stack.operator.token)):
        assert exchange(either_url, data).refusal == (413, "body_too_large")
    assert sightings(stack, driver, town) == []
    exchange(either_url, report(driver, body=fits), *REPORT).expect(200)


@pytest.mark.parametrize("length, size", [(8 * 1024, 1), (64 * 1024, 32)])
def test_a_body_may_come_in_small_chunks(stack, either_url, town, length, size):
    body = chunked(json.dumps(town).encode().ljust(length), size)
    data = report(stack.driver(), "Transfer-Encoding: chunked") + body
    exchange(either_url, data, *REPORT).expect(200)


def test_a_large_upload_without_a_token_is_refused_before_it_is_read(either_url):
    head = request("PUT", "/v1/cities/x", "Content-Length: 10000000")
    assert exchange(either_url, head + b" " * 100000).refusal == (401, "unauthenticated")


def test_a_character_that_is_half_escaped_is_refused(stack):
    sent = request("PUT", "/v1/suspensions/\xc3%a9", token=stack.operator.token, body={})
    assert exchange(stack.url("trip-svc"), sent).refusal == (400, "malformed_request")


def test_unknown_paths_and_methods_are_problem_documents(either_url):
    for target in ("/nothing", "/v1", "/v1/nothing", "/v1/places/", "/v1/cities/",
                   "/v1/cities/a/b"):
        assert exchange(either_url, request("GET", target)).refusal == (404, "not_found")
    assert exchange(either_url, request("TRACE", "/v1/places")).status == 405
    assert exchange(either_url, request("BREW", "/v1/places")).status == 400
    reply = exchange(either_url, request("PATCH", "/v1/cities/x"))
    assert (reply.status, reply.headers["Allow"]) == (405, "GET, PUT, DELETE")
