"""What an operator reads: a check of the settings, gauges, and exported trips."""
import csv
import io
import re
import subprocess

from .client import Client
from .stack import BIN


def check_config(stack, daemon, **settings):
    return subprocess.run([BIN / daemon, "--check-config"], env=stack.environment(**settings),
                          capture_output=True, text=True, timeout=30)


def metric(url, name):
    text = Client(url).get("/metrics").text
    return float(re.search(rf"^{re.escape(name)} (\S+)$", text, re.MULTILINE)[1])


def census_gauge(stack, name):
    """As of now: asking for a census, as flagfall status does, brings the gauges up to date."""
    stack.flagfall("status")
    return metric(stack.url("trip-svc"), f"flagfall_{name}")


def rows_of(reply):
    assert reply.status == 200 and reply.text.startswith("\ufeff"), reply
    return list(csv.DictReader(io.StringIO(reply.text[1:], newline="")))
