"""A second nginx beside a private stack: an installed server's site file, with TLS, on loopback."""

import contextlib
import pathlib
import re
import subprocess
from typing import Iterator

from .target import ROOT, BenchError, Target


def edited(text: str, changes: dict[str, str]) -> str:
    for pattern, replacement in changes.items():
        text, count = re.subn(pattern, replacement, text)
        if not count:
            raise BenchError(f"nginx's settings no longer have {pattern}")
    return text


def make_certificate(folder: pathlib.Path) -> None:
    """Of the kind that flagfall setup makes."""
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 2"
    command += " -subj /CN=Flagfall -addext subjectAltName=IP:127.0.0.1"
    command += " -keyout key.pem -out certificate.pem"
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)


def write_settings(folder: pathlib.Path, port: int) -> None:
    """Beside the first nginx's, whose upstreams and api.conf they share."""
    site = {
        r"(?m)^ *listen .*\n": "",
        r"server_name ": f"listen 127.0.0.1:{port} ssl http2 backlog=4096;\n    server_name ",
        r"/etc/flagfall/nginx-|/etc/flagfall/tls/|@DATA@/nginx/": "",
        r"/var/log/nginx/": "tls-",
    }
    whole = {r"nginx\.pid": "tls.pid", r"(?s)include upstreams\.conf;.*": "include site.conf;\n}\n"}
    (folder / "site.conf").write_text(edited((ROOT / "deploy/nginx/site.conf").read_text(), site))
    (folder / "tls.conf").write_text(edited((folder / "nginx.conf").read_text(), whole))


@contextlib.contextmanager
def tls_nginx(target: Target) -> Iterator[tuple[str, int]]:
    """Gives its address and process id. The target's programs trust its certificate."""
    assert target.state
    folder, port = target.state / "nginx", target.spare_port()
    make_certificate(folder)
    write_settings(folder, port)
    target.env["SSL_CERT_FILE"] = str(folder / "certificate.pem")
    command = ["/usr/sbin/nginx", "-p", str(folder), "-c", "tls.conf", "-e", "stderr"]
    with target.serving(command, port, {}) as pid:
        yield f"https://127.0.0.1:{port}", pid
