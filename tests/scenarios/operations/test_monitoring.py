"""deploy/monitoring under a real Prometheus, which scrapes a stack that is giving rides."""
import json
import math
import re
import subprocess
import urllib.parse
import urllib.request

import pytest
import yaml

from harness.client import Client
from harness.contract import ROOT
from harness.links import link_of
from harness.market import new_sale, order
from harness.stack import DAEMONS
from harness.waiting import eventually

FOLDER = ROOT / "deploy/monitoring"
RULES = [rule for group in yaml.safe_load((FOLDER / "alerts.yml").read_text())["groups"]
         for rule in group["rules"]]
DASHBOARD = (FOLDER / "dashboard.json").read_text()
QUERIES = [target["expr"].replace("$__rate_interval", "1m")
           for panel in json.loads(DASHBOARD)["panels"] for target in panel.get("targets", [])]


def promtool(*arguments, text=None):
    result = subprocess.run(["promtool", *arguments], input=text, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def configure(stack, folder):
    """The shipped configuration, with this stack's targets and quicker scrapes."""
    targets = folder / "targets.json"
    targets.write_text(json.dumps([{"targets": [stack.url(daemon).removeprefix("http://")],
                                    "labels": {"daemon": daemon}} for daemon in DAEMONS]))
    config = yaml.safe_load((FOLDER / "prometheus.yml").read_text().replace(
        "/etc/flagfall/prometheus-targets.json", str(targets)))
    config["global"] = {"scrape_interval": "500ms", "evaluation_interval": "1s"}
    config["rule_files"] = [str(FOLDER / name) for name in config["rule_files"]]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    return folder / "prometheus.yml"


@pytest.fixture
def query(stack, tmp_path):
    """Gives an expression's values, or None while Prometheus is starting."""
    address = f"127.0.0.1:{stack.port + 18}"
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def ask(expression):
        url = f"http://{address}/api/v1/query?{urllib.parse.urlencode({'query': expression})}"
        try:
            with opener.open(url, timeout=10) as reply:
                return [float(each["value"][1]) for each in json.load(reply)["data"]["result"]]
        except OSError as error:
            assert getattr(error, "code", 503) == 503, expression
            return None

    with subprocess.Popen(["prometheus", "--config.file", configure(stack, tmp_path),
                           "--storage.tsdb.path", tmp_path / "data",
                           "--web.listen-address", address, "--log.level", "warn"]) as prometheus:
        yield ask
        prometheus.terminate()


def test_promtool_accepts_the_files_and_the_metrics(stack):
    promtool("check", "config", FOLDER / "prometheus.yml")
    promtool("test", "rules", FOLDER / "alerts.test.yml")
    for daemon in DAEMONS:
        promtool("check", "metrics", text=Client(stack.url(daemon)).get("/metrics").text)


def test_each_alert_is_tested_both_ways_and_is_in_the_manual():
    tests = yaml.safe_load((FOLDER / "alerts.test.yml").read_text())["tests"]
    cases = {(case["alertname"], "exp_alerts" in case)
             for test in tests for case in test["alert_rule_test"]}
    assert cases == {(rule["alert"], fires) for rule in RULES for fires in (True, False)}
    manual = (ROOT / "docs/monitoring.md").read_text()
    assert re.findall(r"^\| `(Flagfall\w+)`", manual, re.M) == [rule["alert"] for rule in RULES]


def test_the_dashboard_is_what_its_script_prints():
    assert subprocess.check_output([FOLDER / "make-dashboard.py"], text=True) == DASHBOARD


def test_gauges_that_every_copy_repeats_are_never_summed(stack):
    served = "".join(Client(stack.url(daemon)).get("/metrics").text for daemon in DAEMONS)
    repeated = re.findall(r"^# HELP (\w+) .*Every copy", served, re.M)
    assert repeated
    for expression in QUERIES + [rule["expr"] for rule in RULES]:
        assert all(expression.count(name) == expression.count(f"max({name}") for name in repeated)


def test_every_query_and_alert_has_data(stack, town, query):
    eventually(lambda: query('sum(up{job="flagfall"})') == [len(DAEMONS)], 30)
    rider, driver = stack.rider(), stack.driver(town)
    driver.take(rider.book(town), "arrive", "start", "complete")
    sale = new_sale(stack, stock=10000)

    def has_data(expression):
        if any(map(math.isfinite, query(expression))):
            return True
        driver.report()  # a rate needs events on both sides of a scrape
        order(stack.rider(), sale).expect(201)
        link_of(stack, driver).socket.close()

    for expression in QUERIES:
        print(expression)
        eventually(lambda: has_data(expression))
    for rule in RULES:
        assert query(rule["expr"]) is not None
        # An expression that selects nothing would be silent for ever.
        for selector in re.findall(r'\b(?:flagfall_\w+|process_\w+|up\b)(?:{(?:"[^"]*"|[^}])*})?',
                                   rule["expr"]):
            assert query(selector), selector
    assert query('{exported_job!=""} or {exported_daemon!=""}') == []
