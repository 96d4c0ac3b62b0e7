"""HTTP calls and event streams, each checked against the OpenAPI file."""
import collections
import http.client
import json
import time
import urllib.parse

from . import contract

CONNECTIONS = {"http": http.client.HTTPConnection, "https": http.client.HTTPSConnection}
Event = collections.namedtuple("Event", "id name data")


class Reply:
    def __init__(self, response):
        self.status = response.status
        self.headers = response.headers
        self.text = response.read().decode()
        is_json = self.text and "json" in self.headers.get("Content-Type", "")
        self.json = json.loads(self.text) if is_json else None

    def __repr__(self):
        return f"<{self.status} {self.text[:400]}>"

    def expect(self, status):
        """The body, which must have come with this status."""
        assert self.status == status, self
        return self.json

    @property
    def refusal(self):
        return self.status, (self.json or {}).get("code")


class Stream:
    """An open stream. Iterating gives its events until it ends."""

    def __init__(self, target, connection, response):
        self.target, self.connection, self.response = target, connection, response
        self.deadline = time.monotonic() + 60

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.response.close()
        self.connection.close()

    def __iter__(self):
        fields = {}
        for line in self.response:
            # Heartbeats keep the socket's own timeout from ever firing.
            assert time.monotonic() < self.deadline, "the stream is still open after a minute"
            name, _, value = line.decode().rstrip("\n").partition(": ")
            fields[name] = value
            if not name and "data" in fields:
                event = Event(fields.get("id"), fields["event"], json.loads(fields["data"]))
                contract.check_event(self.target, event.name, event.data)
                fields = {}
                yield event

    def until(self, wanted):
        """The first event that satisfies the predicate."""
        return next(event for event in self if wanted(event))


class Client:
    def __init__(self, url, token=None):
        self.url, self.token = url, token

    def send(self, method, target, body=None, key=None, headers=None):
        """Sends a request without waiting for its reply. Bytes go as they are."""
        headers = dict(headers or {})
        if self.token:
            headers.setdefault("Authorization", f"Bearer {self.token}")
        if key:
            headers["Idempotency-Key"] = key
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        address = urllib.parse.urlsplit(self.url)
        connection = CONNECTIONS[address.scheme](address.netloc, timeout=60)
        connection.request(method, target, body, headers)
        return connection

    def call(self, method, target, *args, **options):
        connection = self.send(method, target, *args, **options)
        reply = Reply(connection.getresponse())
        connection.close()
        contract.check_reply(method, target, reply)
        return reply

    def get(self, path, **query):
        return self.call("GET", f"{path}?{urllib.parse.urlencode(query)}" if query else path)

    def post(self, *args, **options):
        return self.call("POST", *args, **options)

    def put(self, *args, **options):
        return self.call("PUT", *args, **options)

    def patch(self, *args, **options):
        return self.call("PATCH", *args, **options)

    def delete(self, target):
        return self.call("DELETE", target)

    def stream(self, target, last_id=None):
        headers = {} if last_id is None else {"Last-Event-ID": str(last_id)}
        connection = self.send("GET", target, headers=headers)
        response = connection.getresponse()
        assert response.status == 200, Reply(response)
        assert response.headers["Content-Type"] == "text/event-stream"
        return Stream(target, connection, response)
