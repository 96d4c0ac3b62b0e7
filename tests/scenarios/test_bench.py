"""bench/run at a tiny size: its verdicts, its files and its tidiness. Never its speed."""
import json
import os
import subprocess
import sys

import pytest

from harness.contract import ROOT
from harness.stack import BIN

sys.path.insert(0, str(ROOT / "bench"))

from suite import grab, report  # noqa: E402
from suite.results import Result  # noqa: E402

TINY = ("--quick --drivers=200 --rate=100 --connections=50 --trips=20 --races=2 --racers=3 "
        "--users=2").split()
CHECKED = "flagfall check finds every invariant whole"


def bench(stack, out, *arguments, **settings):
    """The exit status, and each benchmark's results."""
    done = subprocess.run([ROOT / "bench/run", "--bin", BIN, "--out", out, *TINY, *arguments],
                          env=stack.environment(**settings), timeout=300)
    results = json.loads((out / "results.json").read_text())["benchmarks"]
    return done.returncode, {result["benchmark"]: result for result in results}


def assert_tidy(stack):
    stack.operator.get("/v1/cities/bench").expect(404)
    assert stack.sql("SELECT id FROM trips.trips WHERE trips.is_under_way(status)") == []


def test_the_list_needs_no_stack_and_no_build():
    listed = subprocess.check_output([ROOT / "bench/run", "--list"], text=True)
    assert [line.split()[0] for line in listed.splitlines()] == [
        "ingest", "nearby", "transitions", "grab", "overload", "matching", "replay", "k6",
        "jmeter"]


@pytest.mark.parametrize("words", ["wings", "--racers 51", "--turns 0", "--url nowhere"])
def test_a_bad_option_is_named(words):
    done = subprocess.run([ROOT / "bench/run", "--bin", BIN, *words.split()], text=True,
                          capture_output=True)
    assert done.returncode == 2 and words.split()[0] in done.stderr.splitlines()[-1]


def test_a_private_stack_runs_the_baseline_too(own_stack, tmp_path):
    status, results = bench(own_stack, tmp_path, f"--port={own_stack.port + 100}", "transitions")
    assert status == 0 and results["transitions"]["verdicts"][CHECKED]
    figures = {figure["name"]: figure for figure in results["transitions"]["figures"]}
    assert figures["Transitions, against pgbench"]["met"] is None
    assert "<svg" in (tmp_path / "report.html").read_text()


def test_a_testers_stack_is_loaded_and_left_tidy(own_stack, tmp_path):
    names = ["ingest", "nearby", "transitions", "grab", "overload"]
    status, results = bench(own_stack, tmp_path, "--url", own_stack.url(), *names, "replay")
    assert results.pop("replay")["outcome"] == "skipped"
    assert {name: result["outcome"] for name, result in results.items()} == dict.fromkeys(
        names, "passed")
    assert status == 0 and all(result["verdicts"] for result in results.values())
    assert_tidy(own_stack)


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
        CREATE RULE lose AS ON INSERT TO trips.events WHERE NEW.status = 'arrived'
        DO INSTEAD INSERT INTO public.lost VALUES (NEW.*)""")
    try:
        status, results = bench(own_stack, tmp_path, "--url", own_stack.url(), "transitions",
                                "nearby")
    finally:
        own_stack.sql("""DROP RULE lose ON trips.events;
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
