"""A city's reports, searches, rides and streams at once: straight, and through nginx with TLS."""

import time

from .crowd import PEAK_RATE, Crowd
from .ingest import in_turns
from .options import Options
from .processes import children, family_cpu_s
from .results import Bars, Result
from .rides import cancel_trips, check_invariants
from .target import Load, Target, private_only, progress
from .tls import tls_nginx
from .traffic import PROCESSES, Outcome, found_city, traffic

obstacle = private_only


def play(
    crowd: Crowd, options: Options, url: str, pids: dict[str, int]
) -> tuple[Outcome, dict[str, float], float]:
    """Gives the outcome, each process's share of a core, and the seconds that were measured."""
    seconds, step_s = (options.seconds, 0.1) if options.quick else (5 * options.seconds, 2)
    pace = {"rides": options.rides, "step_s": step_s, "warm_up_s": 5 * step_s, "seconds": seconds}
    with traffic(crowd, options, url, **pace) as running:
        pids = {**pids, "the generator": running.generator.pid}
        running.next_line()
        began, before_s = time.monotonic(), {name: family_cpu_s(pid) for name, pid in pids.items()}
        running.next_line()
        took_s = time.monotonic() - began
        cores = {name: (family_cpu_s(pid) - before_s[name]) / took_s for name, pid in pids.items()}
        return running.outcome(), cores, seconds


def add_latencies(result: Result, way: str, outcome: Outcome, seconds: float) -> None:
    for how, timing in outcome.offers.items():
        result.add(f"{way}: offers seen {how}", [timing.count], "")
        result.add_percentile("  p50 from the request", [timing.latency_ms], "50")
        result.add_percentile("  p99", [timing.latency_ms], "99")
    for name, timing in outcome.calls.items():
        if timing.count:
            result.add(f"{way}: {name}", [timing.count / seconds], "/s")
            result.add_percentile("  p50", [timing.latency_ms], "50")
            result.add_percentile("  p99", [timing.latency_ms], "99")


def measure(
    crowd: Crowd, options: Options, result: Result, way: str, url: str = "", **more_pids: int
) -> Outcome:
    progress(f"{way}: {crowd.drivers:,} drivers, and {options.rides} rides a second")
    pids = {name: crowd.target.pid(name) for name in PROCESSES}
    outcome, cores, seconds = play(crowd, options, url, {**pids, **more_pids})
    cancel_trips(crowd.target)
    outcome.judge(result, f"{way}: ")
    add_latencies(result, way, outcome, seconds)
    result.add(f"{way}: CPU, the generator's too", [100 * sum(cores.values())], "% of a core")
    shares = [result.add(f"  {name}", [100 * used], "% of a core") for name, used in cores.items()]
    result.plots.append(Bars(f"{way}: CPU", shares, against_first=False))
    return outcome


def reports_alone(crowd: Crowd, options: Options, result: Result, nginx: int) -> None:
    """On connections that last, so without their handshakes."""
    watch = [*children(nginx), crowd.target.pid("geo-svc"), crowd.target.pid("redis")]
    # No more than a driver's rate limit allows.
    size = {"count": 40 * crowd.drivers, "connections": min(256, crowd.drivers // 16 + 1)}

    def turn() -> Load:
        return crowd.report(watch, seconds=options.seconds, **size)

    loads = in_turns(options, reports_through_tls=turn)["reports_through_tls"]
    result.add("Reports alone, through TLS", (load.rate for load in loads), "/s")
    for number, name in enumerate(("nginx", "geo-svc", "Redis")):
        result.add(f"  {name} CPU a report", (load.cpu_us(number) for load in loads), "us")
    cores = (load.cpu_us(0) * PEAK_RATE / 1e6 for load in loads)
    result.add(f"  nginx's cores for {PEAK_RATE:,} a second", cores, "")
    result.judge("Every report alone succeeded", all(load.all_succeeded for load in loads))


def run(target: Target, options: Options, result: Result) -> None:
    crowd = found_city(target, options)
    outcomes = {"Straight": measure(crowd, options, result, "Straight")}
    with tls_nginx(target) as (url, nginx):
        outcomes["Through TLS"] = measure(crowd, options, result, "Through TLS", url, nginx=nginx)
        crowd.url = url
        reports_alone(crowd, options, result, nginx)
    for how in outcomes["Straight"].offers:
        offers = {way: [each.offers[how].latency_ms] for way, each in outcomes.items()}
        result.plot_latency(f"From request to offer, {how}", **offers)
    reports = {way: [each.calls["report"].latency_ms] for way, each in outcomes.items()}
    result.plot_latency("Location reports", **reports)
    check_invariants(target, result)
