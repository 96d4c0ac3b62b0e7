"""HTTP on a bare socket, for what no client library would send."""
import http.client
import io
import json
import socket
import urllib.parse

from . import contract
from .client import Reply


def request(method, target, *headers, token=None, body=None):
    """A request's bytes. A body brings its Content-Length; headers are whole lines."""
    lines = [f"{method} {target} HTTP/1.1", "Host: test", *headers]
    if token:
        lines.append(f"Authorization: Bearer {token}")
    if body is not None:
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        lines.append(f"Content-Length: {len(body)}")
    return "\r\n".join([*lines, "", ""]).encode("latin-1") + (body or b"")


def chunked(body, size):
    parts = [body[start:start + size] for start in range(0, len(body), size)]
    return b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in [*parts, b""])


class LastingReader(io.BufferedReader):
    """http.client closes its file after one reply, which would lose the start of the next."""

    def makefile(self, _mode):
        return self

    def close(self):
        pass


class Wire:
    """An https address needs `trust`, a TLS context, and may be given a `session` to resume."""

    def __init__(self, url, first=b"", trust=None, session=None):
        address = urllib.parse.urlsplit(url)
        self.socket = socket.create_connection((address.hostname, address.port), timeout=60)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if address.scheme == "https":
            self.socket = trust.wrap_socket(self.socket, server_hostname=address.hostname,
                                            session=session)
        self.reader = LastingReader(socket.SocketIO(self.socket, "rb"))
        self.send(first)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def send(self, data):
        if data:
            self.socket.sendall(data)

    def reply(self, method="", target=""):
        """The next reply. Unless its route is named, it must be a problem document."""
        response = http.client.HTTPResponse(self.reader, method=method)
        response.begin()
        reply = Reply(response)
        if method != "HEAD":
            contract.check_reply(method, target, reply)
        return reply

    def rest(self):
        """Whatever comes before the server hangs up."""
        return self.reader.read()


def exchange(url, data, *route, **options):
    with Wire(url, data, **options) as wire:
        return wire.reply(*route)
