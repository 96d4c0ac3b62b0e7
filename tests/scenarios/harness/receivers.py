"""What takes events, all on loopback: a webhook's receiver, and librdkafka's mock cluster."""
import base64
import collections
import contextlib
import hmac
import http.server
import json
import re
import subprocess
import threading
import time

from .waiting import eventually

Call = collections.namedtuple("Call", "headers text event at")


def signature(secret, event_id, timestamp, text):
    key = base64.b64decode(secret.removeprefix("whsec_"), validate=True)
    digest = hmac.digest(key, f"{event_id}.{timestamp}.{text}".encode(), "sha256")
    return "v1," + base64.b64encode(digest).decode()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        status = self.server.status
        self.server.calls.append(Call(self.headers, text, json.loads(text), time.time()))
        self.server.answering.wait()
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Location", self.server.location)
            self.end_headers()

    def log_message(self, *_):
        pass


class Receiver(http.server.ThreadingHTTPServer):
    """Answers with `status`, once `answering` is set."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = self.location = f"http://127.0.0.1:{self.server_port}/events"
        self.status, self.calls, self.connections = 204, [], 0
        self.answering = threading.Event()
        self.answering.set()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def verify_request(self, *_):
        self.connections += 1
        return True

    def subscribe(self, stack, **terms):
        self.operator = stack.operator
        self.hook = self.operator.post("/v1/webhooks", {"url": self.url, **terms}).expect(201)
        self.path = f"/v1/webhooks/{self.hook['id']}"
        return self

    def close(self):
        if hasattr(self, "hook"):
            self.operator.delete(self.path)
        self.answering.set()
        self.shutdown()
        self.server_close()

    def state(self):
        hooks = self.operator.get("/v1/webhooks").expect(200)["webhooks"]
        return next(hook for hook in hooks if hook["id"] == self.hook["id"])

    def failures(self):
        return self.operator.get(f"{self.path}/failures").expect(200)["failures"]

    def redeliver(self, **which):
        return self.operator.post(f"{self.path}/redeliver", which).expect(200)["queued"]

    def drain(self):
        eventually(lambda: self.state()["backlog"] == 0)

    def story(self, subject):
        """A subject's events as a careful receiver has them: each once, and by version."""
        events = {call.event["id"]: call.event for call in list(self.calls)
                  if call.event["data"]["id"] == subject["id"]}
        return sorted(events.values(), key=lambda event: event["data"]["version"])

    def types(self, subject):
        return [event["type"] for event in self.story(subject)]


@contextlib.contextmanager
def mock_kafka(log):
    """A kcat producer that waits for input holds the cluster. Gives it, and the brokers."""
    command = ["kcat", "-P", "-t", "unused", "-b", "", "-X", "test.mock.num.brokers=3",
               "-d", "mock"]
    with open(log, "w") as errors, subprocess.Popen(command, stdin=subprocess.PIPE,
                                                    stderr=errors) as cluster:
        try:
            found = eventually(lambda: re.search(r"replaced with (\S+)\n", log.read_text()))
            yield cluster, found[1]
        finally:
            cluster.kill()


def consume(brokers, topic):
    """All that the topic holds, as kcat describes it, with each payload parsed."""
    done = subprocess.run(["kcat", "-C", "-b", brokers, "-t", topic, "-e", "-q", "-J",
                           "-X", "fetch.wait.max.ms=10"],
                          capture_output=True, text=True, timeout=30)
    return [{**message, "payload": json.loads(message["payload"])}
            for message in map(json.loads, done.stdout.splitlines())]
