"""Kafka, on librdkafka's mock cluster, with kcat as the consumer. No real broker is tried."""
import contextlib
import re
import select
import signal
import socket
import time

import pytest

from harness import market
from harness.client import Client
from harness.people import shifted
from harness.receivers import Receiver, consume, mock_kafka
from harness.reports import census_gauge, check_config
from harness.rides import ride_in
from harness.waiting import eventually

SETTINGS = {"webhook_networks": "127.0.0.1/32", "kafka_location_topic": "fixes",
            "kafka_options": "queue.buffering.max.messages=150"}


@pytest.fixture(scope="module", autouse=True)
def kafka(tmp_path_factory):
    log = tmp_path_factory.mktemp("kafka") / "log"
    with mock_kafka(log) as (process, brokers):
        SETTINGS["kafka_brokers"] = brokers
        yield process, log


@contextlib.contextmanager
def frozen(kafka):
    kafka[0].send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        kafka[0].send_signal(signal.SIGCONT)


def messages(topic, key):
    return [each for each in consume(SETTINGS["kafka_brokers"], topic) if each["key"] == key]


def backlog(stack):
    sinks = stack.operator.get("/v1/webhooks").expect(200)["webhooks"]
    return next(sink["backlog"] for sink in sinks if sink["kind"] == "kafka")


def dropped(stack):
    metrics = Client(stack.url("geo-svc")).get("/metrics").text
    return float(re.search(r"^flagfall_location_feed_dropped_total (\S+)", metrics, re.M)[1])


def test_events_are_keyed_by_subject_from_an_idempotent_producer(module_stack, kafka):
    rider, _, trip = ride_in(module_stack, module_stack.operator.new_town(), "completed")
    auction = market.new_auction(module_stack.operator)
    bought = market.order(rider, market.new_sale(module_stack)).expect(201)
    payment = rider.post("/v1/payments", {"order_id": bought["id"]}).expect(201)
    eventually(lambda: backlog(module_stack) == 0)
    for subject, kind, count in ((trip, "trip", 5), (auction, "auction", 1), (bought, "order", 1),
                                 (payment, "payment", 1)):
        found = messages("flagfall.events", subject["id"])
        assert [each["payload"]["id"] for each in found] == [
            f"{kind}_{subject['id']}_{version}" for version in range(1, count + 1)]
        assert len({each["partition"] for each in found}) == 1
    assert "InitProducerId" in kafka[1].read_text()


def test_a_silent_broker_holds_up_no_webhook_and_a_kill_loses_nothing(own_stack, kafka):
    with contextlib.closing(Receiver().subscribe(own_stack)) as receiver, frozen(kafka):
        _, _, trip = ride_in(own_stack, own_stack.operator.new_town(), "completed")
        receiver.drain()
        assert len(receiver.story(trip)) == 5 and backlog(own_stack) >= 5
        own_stack.kill("trip-svc")
    own_stack.sql("UPDATE trips.deliveries SET due_at = now()")  # the claims run out
    own_stack.up()
    eventually(lambda: not own_stack.sql("SELECT 1 FROM trips.deliveries"))
    taken = {each["payload"]["id"]: each["payload"]
             for each in messages("flagfall.events", trip["id"])}
    assert taken == {event["id"]: event for event in receiver.story(trip)}


def test_every_fix_goes_to_the_location_topic(module_stack):
    driver, town = module_stack.driver(name='Đức "7" \\'), module_stack.operator.new_town()
    now_ms = int(time.time() * 1000)
    fixes = [{**shifted(town, 10.5 * number), "at": now_ms - 9000 + 1000 * number}
             for number in range(3)]
    fixes[2].update(accuracy_m=5, heading_deg=0, speed_mps=8.05)
    driver.post("/v1/locations", fixes[:2]).expect(200)
    driver.report(fixes[2])
    eventually(lambda: len(messages("fixes", driver.id)) == 3)
    assert [each["payload"] for each in messages("fixes", driver.id)] == [
        {"driver_id": driver.id, "at_ms": fix.pop("at"), **fix} for fix in fixes]
    assert dropped(module_stack) == 0


def test_fixes_that_wait_when_a_copy_stops_are_sent_or_counted_for_good(faulty_stack, kafka):
    stack, town = faulty_stack, faulty_stack.operator.new_town()

    def report_and_stop():
        url, copy = stack.start_copy("geo-svc")
        driver, now_ms = stack.driver(), int(time.time() * 1000)
        fixes = [{**town, "at": now_ms - 5000 + 100 * each} for each in range(40)]
        driver.via(url).post("/v1/locations", fixes).expect(200)
        copy.terminate()
        assert copy.wait() == 0
        return driver

    assert len(messages("fixes", report_and_stop().id)) == 40
    with frozen(kafka):
        report_and_stop()
    assert census_gauge(stack, "location_feed_lost") == 40
    assert census_gauge(stack, "location_feed_last_lost_timestamp_seconds") > 0


@pytest.mark.parametrize("daemon", ["geo-svc", "trip-svc"])
@pytest.mark.parametrize("options", [
    "enable.idempotence=true acks=1", "transactional.id=one",
    "security.protocol=sasl_plaintext sasl.mechanisms=PLAIN",
    "security.protocol=ssl ssl.ca.location=/no/such/file"])
def test_check_config_refuses_options_that_the_library_would(module_stack, daemon, options):
    checked = check_config(module_stack, daemon, kafka_options=options)
    assert checked.returncode == 2 and "kafka-options" in checked.stderr


def test_scram_gets_a_warning_about_kafka_4_and_checking_reaches_no_broker(module_stack):
    login = "security.protocol=sasl_plaintext sasl.username=me sasl.password=hunter2"
    with socket.create_server(("127.0.0.1", 0)) as broker:
        for mechanism, is_warned_of in ("SCRAM-SHA-512", True), ("PLAIN", False):
            checked = check_config(module_stack, "trip-svc",
                                   kafka_brokers=f"127.0.0.1:{broker.getsockname()[1]}",
                                   kafka_options=f"{login} sasl.mechanism={mechanism}")
            assert checked.returncode == 0 and "hunter2" not in checked.stderr
            assert ("Kafka 4 refuses SCRAM" in checked.stderr) == is_warned_of
        assert not select.select([broker], [], [], 0)[0]


def test_reports_are_answered_without_a_broker_and_each_drop_is_counted(module_stack, kafka):
    town = module_stack.operator.new_town()
    driver, now_ms = module_stack.driver(), int(time.time() * 1000)
    with frozen(kafka):
        for batch in range(4):
            fixes = [{**town, "at": now_ms - 1000 + 100 * batch + each} for each in range(100)]
            driver.post("/v1/locations", fixes).expect(200)
        assert module_stack.operator.nearby_ids(town) == [driver.id]
        assert dropped(module_stack) >= 250
    eventually(lambda: len(messages("fixes", driver.id)) + dropped(module_stack) == 400)

    kafka[0].kill()
    before = dropped(module_stack)
    eventually(lambda: driver.post("/v1/locations", [town] * 100).expect(200)
               and dropped(module_stack) > before)
