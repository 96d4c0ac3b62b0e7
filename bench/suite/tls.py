"""A second nginx beside a private stack: an installed server's site file, with TLS, on loopback."""

import contextlib
import pathlib
import re
from typing import Iterator

from .target import ROOT, BenchError, Target


def edited(text: str, changes: dict[str, str]) -> str:
    for pattern, replacement in changes.items():
        text, count = re.subn(pattern, replacement, text)
        if not count:
            raise BenchError(f"nginx's settings no longer have {pattern}")
    return text


def write_settings(folder: pathlib.Path, port: int) -> None:
    """Beside the first nginx's, whose upstreams and api.conf they share."""
    site = {
        r"(?m)^ *listen .*\n": "",
        r"server_name ": f"listen 127.0.0.1:{port} ssl http2 backlog=4096;\n    server_name ",
        r"/etc/flagfall/nginx-|@DATA@/nginx/": "",
        r"/etc/flagfall/tls/certificate\.pem": "../driver.crt",
        r"/etc/flagfall/tls/key\.pem": "../driver.key",
        r"/var/log/nginx/": "tls-",
    }
    whole = {r"nginx\.pid": "tls.pid", r"(?s)include upstreams\.conf;.*": "include site.conf;\n}\n"}
    (folder / "site.conf").write_text(edited((ROOT / "deploy/nginx/site.conf").read_text(), site))
    (folder / "tls.conf").write_text(edited((folder / "nginx.conf").read_text(), whole))


@contextlib.contextmanager
def tls_nginx(target: Target) -> Iterator[tuple[str, int]]:
    """Gives its address and process id. It has the driver port's certificate."""
    assert target.state
    folder, port = target.state / "nginx", target.spare_port()
    write_settings(folder, port)
    command = ["/usr/sbin/nginx", "-p", str(folder), "-c", "tls.conf", "-e", "stderr"]
    with target.serving(command, port, {}) as pid:
        yield f"https://127.0.0.1:{port}", pid
