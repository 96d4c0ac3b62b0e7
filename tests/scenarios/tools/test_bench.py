"""bench/run at a tiny size: its verdicts, its files and its tidiness. Never its speed."""
import json
import os
import subprocess
from xml.etree import ElementTree

import pytest

from harness.contract import ROOT
from harness.stack import BIN
from suite import auction, city, console, flash_sale, gauges, grab, plots, report
from suite import scaling, soak
from suite.calls import Call, Reply
from suite.options import SIZES, Options
from suite.results import Result
from suite.target import private_stack
from suite.traffic import Outcome, Timing

TINY = ("--quick --drivers=200 --rate=100 --connections=50 --trips=20 --races=2 --racers=3 "
        "--users=2 --buyers=1200 --bids=1200 --watchers=20").split()
CHECKED = "flagfall check finds every invariant whole"


def bench(stack, out, *arguments, **settings):
    """The exit status, and each benchmark's results."""
    done = subprocess.run([ROOT / "bench/run", "--bin", BIN, "--out", out, *TINY, *arguments],
                          env=stack.environment(**settings), timeout=300)
    results = json.loads((out / "results.json").read_text())["benchmarks"]
    return done.returncode, {result["benchmark"]: result for result in results}


def assert_tidy(stack):
    stack.operator.get("/v1/cities/bench").expect(404)
    assert stack.sql("SELECT id FROM market.auctions WHERE status = 'open'") == []
    assert stack.sql("SELECT id FROM market.sales WHERE (closes_at <= now()) IS NOT TRUE") == []
    assert stack.sql("SELECT id FROM trips.trips WHERE trips.is_under_way(status)") == []


def test_the_list_needs_no_stack_and_no_build():
    listed = subprocess.check_output([ROOT / "bench/run", "--list"], text=True)
    assert [line.split()[0] for line in listed.splitlines()] == [
        "phones", "ingest", "nearby", "transitions", "grab", "flash-sale", "auction", "overload",
        "matching", "one-spot", "not-due", "roads", "greedy", "history", "feed", "city", "scaling",
        "many-cities", "console", "replay", "k6", "jmeter", "soak"]


@pytest.mark.parametrize("words", ["wings", "--racers 51", "--turns 0", "--url nowhere",
                                   "--parts cost,wings"])
def test_a_bad_option_is_named(words):
    done = subprocess.run([ROOT / "bench/run", "--bin", BIN, *words.split()], text=True,
                          capture_output=True)
    assert done.returncode == 2 and words.split()[0] in done.stderr.splitlines()[-1]


@pytest.mark.benchmarks
def test_a_private_stack_runs_the_baseline_too(own_stack, tmp_path):
    status, results = bench(own_stack, tmp_path, f"--port={own_stack.port + 100}", "transitions")
    assert status == 0 and results["transitions"]["verdicts"][CHECKED]
    figures = {figure["name"]: figure for figure in results["transitions"]["figures"]}
    assert figures["Transitions, against pgbench"]["met"] is None
    assert "<svg" in (tmp_path / "report.html").read_text()


@pytest.mark.benchmarks
def test_phones_are_costed_held_and_cut_off(own_stack, tmp_path):
    status, results = bench(own_stack, tmp_path, f"--port={own_stack.port + 100}", "phones",
                            "--phones=50", "--links=100")
    assert status == 0 and {"The baselines stored the sampled drivers' last places",
                            "Every booking's offer came to a phone",
                            "A graceful restart lost no fix of any trail"} <= set(
        results["phones"]["verdicts"])
    figures = {figure["name"]: figure["median"] for figure in results["phones"]["figures"]}
    assert figures["The link, against the usual build"] > 0
    assert figures["900 reports a second in 3 cities"] > 0
    assert figures["  phones cut off"] > 0 and figures["  handshakes resumed"] == 100


@pytest.mark.benchmarks
def test_a_crowd_and_early_bookings_are_measured(own_stack, tmp_path):
    status, results = bench(own_stack, tmp_path, f"--port={own_stack.port + 100}", "one-spot",
                            "not-due")
    assert status == 0 and all(result["verdicts"][CHECKED] for result in results.values())


@pytest.mark.benchmarks
def test_roads_says_that_it_had_no_osrm_to_compare_with(own_stack, tmp_path):
    status, results = bench(own_stack, tmp_path, f"--port={own_stack.port + 100}", "roads")
    assert status == 0 and results["roads"]["verdicts"]["Every question was answered 200"]
    assert any("no --osrm" in note or "left out" in note for note in results["roads"]["notes"])


@pytest.mark.benchmarks
def test_no_hot_query_grows_with_history(own_stack, tmp_path):
    status, results = bench(own_stack, tmp_path, f"--port={own_stack.port + 100}", "history")
    assert status == 0 and list(results["history"]["verdicts"].values()) == [True]


@pytest.mark.benchmarks
def test_the_market_is_judged_with_a_copy_killed_and_beside_rides(own_stack, tmp_path):
    status, results = bench(own_stack, tmp_path, f"--port={own_stack.port + 100}", "flash-sale",
                            "auction")
    assert status == 0 and all(result["verdicts"][CHECKED] for result in results.values())
    assert {"Two copies, one killed: Nothing is oversold",
            "trip-svc kept the same PostgreSQL connections"} <= set(
        results["flash-sale"]["verdicts"])
    assert {"Two copies, one killed: The highest bid won, and has the only order",
            "Every watcher was told of a winner"} <= set(results["auction"]["verdicts"])


@pytest.mark.benchmarks
def test_a_city_is_played_soaked_watched_and_scaled(own_stack, tmp_path):
    """On one stack, to save time. scaling takes its geo-svc away, so it comes last."""
    sizes = {name: quick for name, _, quick, _, _ in SIZES}
    # The console's cars stay fresh, so any beyond the fleet would get offers and never answer.
    sizes.update(fleet=60, streams=60, drivers=100, rate=200, cars=60)
    results = []
    with private_stack(BIN, own_stack.port + 100, **soak.STACK_SETTINGS) as target:
        for module in (console, city, soak, scaling):
            results.append(Result(module.__name__.removeprefix("suite.")))
            module.run(target, Options(**sizes, quick=True), results[-1])
            assert results[-1].verdicts and false_claims(results[-1]) == [], results[-1].notes
    figures = {figure.name: figure.value for result in results for figure in result.figures}
    assert figures["Through TLS: offers seen on a stream"] > 0
    assert figures["  nginx CPU a report"] > 0
    plots.save_all(tmp_path, results)
    for name in ("scaling-cpu-a-report", "soak-backlogs", "city-location-reports"):
        assert ElementTree.parse(tmp_path / f"{name}.svg").getroot().tag.endswith("}svg")


@pytest.mark.parametrize("values, level", [
    ([1, 50, 100, 100, 100, 100, 100, 100], True),
    ([100] * 13 + [900, 100, 100], True),
    ([100, 105, 110, 115, 120, 125, 130, 135], False),
    ([100] * 6 + [120] * 2, False),
])
def test_a_soak_forgives_a_warm_up_and_a_spike_but_not_growth(values, level):
    result = Result("soak")
    steady = {(gauges.MEMORY, "redis"): 5}
    soak.judge_gauges(result, [{(gauges.MEMORY, "geo-svc"): mb, **steady} for mb in values], 1)
    assert list(result.verdicts.values()) == [level]
    assert result.notes == ([] if level else ["Memory grew: geo-svc."])


@pytest.mark.parametrize("statuses, completed, cut_off, false", [
    ({"201": 2}, 2, 0, []),
    ({"201": 1, "0": 1}, 2, 0, [0]),
    ({"201": 2}, 1, 0, [1]),
    ({"201": 2}, 2, 1, [2]),
])
def test_a_citys_traffic_is_judged(statuses, completed, cut_off, false):
    result = Result("city")
    Outcome({"book": Timing(2, {}, statuses)}, {}, 0, 2, completed, cut_off).judge(result)
    assert false_claims(result) == false


def test_a_testers_stack_is_loaded_and_left_tidy(own_stack, tmp_path):
    names = ["ingest", "nearby", "transitions", "grab", "flash-sale", "auction", "overload"]
    status, results = bench(own_stack, tmp_path, "--url", own_stack.url(), *names, "replay")
    assert results.pop("replay")["outcome"] == "skipped"
    assert {name: result["outcome"] for name, result in results.items()} == dict.fromkeys(
        names, "passed")
    assert status == 0 and all(result["verdicts"] for result in results.values())
    assert_tidy(own_stack)


@pytest.mark.benchmarks
@pytest.mark.parametrize("tool", ["k6", "jmeter"])
def test_the_scripts_of_other_tools_run(own_stack, tmp_path, tool):
    status, results = bench(own_stack, tmp_path, "--url", own_stack.url(), tool)
    if results[tool]["skipped"]:
        pytest.skip(results[tool]["skipped"])
    assert status == 0 and len(results[tool]["verdicts"]) > 2
    assert_tidy(own_stack)


def test_a_lost_event_makes_verdicts_false_and_the_next_benchmark_still_runs(own_stack, tmp_path):
    own_stack.sql("""
        CREATE TABLE public.lost (LIKE trips.events);
        GRANT INSERT ON public.lost TO PUBLIC;
        CREATE FUNCTION public.lose() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN INSERT INTO public.lost VALUES (NEW.*); RETURN NULL; END';
        CREATE TRIGGER lose BEFORE INSERT ON trips.events FOR EACH ROW
        WHEN (NEW.status = 'arrived') EXECUTE FUNCTION public.lose()""")
    try:
        status, results = bench(own_stack, tmp_path, "--url", own_stack.url(), "transitions",
                                "nearby")
    finally:
        own_stack.sql("""DROP FUNCTION public.lose CASCADE;
                         INSERT INTO trips.events TABLE public.lost; DROP TABLE public.lost""")
    assert status == 1 and results["nearby"]["outcome"] == "passed"
    assert results["transitions"]["verdicts"] == {
        "Every request succeeded": True,
        "Every trip has its five events and its own driver": False,
        CHECKED: False}


def test_a_benchmark_that_cannot_run_says_why(own_stack, tmp_path):
    status, results = bench(own_stack, tmp_path, "--url", own_stack.url(), "grab", "nearby",
                            token_secret=os.urandom(32).hex())
    assert status == 1 and all("401" in results[name]["error"] for name in ("grab", "nearby"))


@pytest.mark.parametrize("statuses, verdicts", [
    ({"ann": 200, "bob": 409}, [True, True, True]),
    ({"ann": 200, "bob": 200}, [False, True, False]),
    ({"ann": 200, "bob": 503}, [True, False, True]),
    ({"ann": 409, "bob": 200}, [True, True, False]),
])
def test_a_race_is_judged(statuses, verdicts):
    result = Result("grab")
    trips = [{"id": name, "status": "accepted", "driver_id": "ann"} for name in ("this", "fair")]
    grab.judge(result, {"this": statuses, "fair": {"ann": 200, "bob": 409}}, trips)
    assert list(result.verdicts.values()) == verdicts


def false_claims(result):
    return [number for number, holds in enumerate(result.verdicts.values()) if not holds]


def order(buyer):
    return {"id": f"of {buyer}", "buyer_id": buyer, "quantity": 1, "status": "held"}


def reply(told):
    """A body, a 409's code, or a bare status."""
    if isinstance(told, int):
        return Reply(told, "")
    return Reply(409, json.dumps({"code": told})) if isinstance(told, str) else Reply(
        201, json.dumps(told))


@pytest.mark.parametrize("told, kept, remaining, false", [
    ([order("ann"), "sold_out"], ["ann"], 0, []),
    ([order("ann"), 503], ["ann"], 0, [0]),
    ([order("ann"), order("bob")], ["ann", "bob"], 0, [1]),
    (["sold_out", "sold_out"], [], 1, [2]),
    ([order("ann"), "sold_out"], ["ann"], 1, [2]),
    ([order("ann"), "sold_out"], ["bob"], 0, [3]),
    (["sold_out", order("ann")], ["ann"], 0, [3]),
])
def test_a_sale_is_judged(told, kept, remaining, false):
    result = Result("flash-sale")
    calls = [Call("POST", "/", "rider", name) for name in ("ann", "bob")]
    flash_sale.judge(result, calls, list(map(reply, told)), {"stock": 1, "remaining": remaining},
                     list(map(order, kept)))
    assert false_claims(result) == false


ANN = {"number": 1, "bidder_id": "ann", "amount": 10, "at": "1"}
BOB = {"number": 2, "bidder_id": "bob", "amount": 20, "at": "3"}


@pytest.mark.parametrize("told, kept, winner, closes_at, false", [
    ([ANN, BOB], [BOB, ANN], BOB, "4", []),
    ([ANN, "auction_closed"], [ANN], ANN, "2", []),
    ([ANN, 0], [ANN], ANN, "4", [0]),
    ([ANN, BOB], [ANN], ANN, "4", [1, 3]),
    ([ANN, BOB], [BOB, ANN], BOB, "2", [2]),
    ([ANN, "bid_too_low"], [ANN], ANN, "4", [3]),
    ([ANN, BOB], [BOB, ANN], ANN, "4", [3]),
])
def test_an_auction_is_judged(told, kept, winner, closes_at, false):
    result = Result("auction")
    calls = [Call("POST", "/", "rider", bid["bidder_id"], {"amount": bid["amount"]})
             for bid in (ANN, BOB)]
    lot = {"winner_id": winner["bidder_id"], "price": winner["amount"], "closes_at": closes_at}
    orders = [{"buyer_id": winner["bidder_id"], "amount": winner["amount"]}]
    auction.judge(result, calls, list(map(reply, told)), auction.Shown(lot, kept, orders))
    assert false_claims(result) == false


def test_all_text_in_the_report_is_escaped():
    text = '"><b>$_$'
    result = Result(text, text, text, text, [text], verdicts={text: False})
    result.compare(text, result.add(text, [1, 2], text), result.add(text, [3, 4], text))
    result.plot_latency(text, **{text: [{"50": 1}], "other": [{"50": 2}]})
    hardware = dict.fromkeys(("cpu", "cores", "memory_gb", "kernel", "load_average"), text)
    run = {"started_at": text, "commit": text, "target": text, "hardware": hardware,
           "options": {"quick": True}}
    page = report.page(run, [result])
    assert "<b>" not in page and "&lt;b&gt;" in page
