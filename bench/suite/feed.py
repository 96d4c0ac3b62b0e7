"""What Kafka's location topic costs the location path, on librdkafka's mock cluster."""

import contextlib
import re
import subprocess
from typing import Iterator, Optional

from .crowd import Crowd, add_city
from .ingest import in_turns
from .options import Options
from .processes import family_stopped, peak_memory_mb
from .results import Result
from .target import Load, Target, wait_for


@contextlib.contextmanager
def mock_cluster(target: Target) -> Iterator[tuple[str, int]]:
    """A kcat that waits for input holds it. Gives the broker, and the process id."""
    assert target.state
    log = target.state / "kcat.log"
    command = ["kcat", "-P", "-t", "unused", "-b", "", "-X", "test.mock.num.brokers=1"]
    with log.open("w") as errors:
        kcat = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=errors)
    with kcat:
        try:
            wait_for("the mock cluster", lambda: "replaced with" in log.read_text())
            yield re.findall(r"replaced with (\S+)", log.read_text())[0], kcat.pid
        finally:
            kcat.kill()


def obstacle(url: Optional[str]) -> str:
    return "it starts copies of geo-svc of its own" if url else ""


def run(target: Target, options: Options, result: Result) -> None:
    add_city(target)
    crowd = Crowd(target, target.url("geo"), options.drivers)

    def report(url: str, pid: int) -> Load:
        crowd.url = url
        return crowd.report([pid], seconds=options.seconds)

    with mock_cluster(target) as (broker, kcat), target.beside("geo-svc") as plain, target.beside(
        "geo-svc", FLAGFALL_KAFKA_BROKERS=broker, FLAGFALL_KAFKA_LOCATION_TOPIC="fixes"
    ) as feeding:

        def stalled() -> Load:
            with family_stopped(kcat):
                return report(*feeding)

        for crowd.url, _ in plain, feeding:  # each copy learns every token
            crowd.report_all()
        loads = in_turns(
            options, fed=lambda: report(*feeding), stalled=stalled, plain=lambda: report(*plain)
        )
        for name, (_, pid) in ("without", plain), ("with", feeding):
            result.add(f"geo-svc peak memory, {name}", [peak_memory_mb(pid)], "MB")

    without = result.add("Reports, plain", (load.rate for load in loads["plain"]), "/s")
    for name in "fed", "stalled":
        rate = result.add(f"Reports, {name}", (load.rate for load in loads[name]), "/s")
        result.compare(f"Reports, {name} against plain", rate, without, at_least=0.85)
    for name, turns in loads.items():
        result.add(f"geo-svc CPU a report, {name}", (load.cpu_us(0) for load in turns), "us")
        result.judge("Every report was answered 200", all(load.all_succeeded for load in turns))
