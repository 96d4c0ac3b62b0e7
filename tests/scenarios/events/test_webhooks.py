"""Webhooks. Every address here is that of a listener which the test has started on loopback."""
import json
import uuid

import pytest

from harness import market
from harness.delivery import order as order_food
from harness.privacy import age, all_stored, erase
from harness.receivers import Receiver, signature
from harness.reports import census_gauge
from harness.rides import assign, idle_driver, ride_in, unix_time
from harness.waiting import eventually

SETTINGS = {"webhook_networks": "127.0.0.1/32"}
RIDE = [f"trip.{status}" for status in "searching accepted arrived in_progress completed".split()]


@pytest.fixture
def listen():
    receivers = []
    yield lambda: receivers.append(Receiver()) or receivers[-1]
    for each in receivers:
        each.close()


@pytest.fixture
def town(module_stack):
    return module_stack.operator.new_town()


@pytest.fixture
def receiver(module_stack, listen):
    return listen().subscribe(module_stack)


def hurry(stack):
    """Brings forward every retry, and the end of every claim."""
    stack.sql("UPDATE trips.deliveries SET due_at = now() WHERE id IN ("
              "SELECT id FROM trips.deliveries WHERE due_at > now() FOR UPDATE SKIP LOCKED)")


def test_the_tests_sign_as_the_example_of_standard_webhooks_does():
    assert signature("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", "msg_p5jXN8AQM9LWM0D4loKWxJek",
                     1614265330, '{"test": 2432232314}'
                     ) == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


def test_a_ride_is_told_step_by_step_and_signed(module_stack, town, receiver):
    rider, driver = module_stack.rider(), idle_driver(module_stack)
    trip = rider.book(town, note='Cổng "B" \\ 🚕')
    assign(module_stack, trip, driver).expect(200)
    for action in "arrive", "start", "complete":
        driver.act(trip, action).expect(200)
    receiver.drain()
    story = receiver.story(trip)
    assert receiver.types(trip) == RIDE and len(receiver.calls) == 5
    assert [event["data"]["version"] for event in story] == [1, 2, 3, 4, 5]
    assert story[-1]["data"] == {**rider.trip(trip), "action": "complete", "actor": "driver"}
    for headers, text, event, at in receiver.calls:
        sent = headers["webhook-timestamp"]
        assert headers["webhook-id"] == event["id"] and "." not in event["id"]
        assert headers["webhook-signature"] == signature(receiver.hook["secret"], event["id"],
                                                         sent, text)
        assert abs(int(sent) - at) < 60 and abs(unix_time(event["timestamp"]) - at) < 60
        assert headers["Content-Type"] == "application/json"
    assert "secret" not in receiver.state()
    assert module_stack.sql("SELECT 1 FROM trips.deliveries WHERE subject_id = %s",
                            trip["id"]) == []


def test_the_market_and_alarms_are_told_to_those_who_asked(module_stack, town, receiver, listen):
    duty = listen().subscribe(module_stack, events=["sos"])
    rider, _, trip = ride_in(module_stack, town, "searching")
    rival = module_stack.rider()
    alarm = rider.act(trip, "sos").expect(201)
    rider.act(trip, "sos", {"note": "Help"}).expect(201)
    module_stack.operator.post(f"/v1/alarms/{alarm['id']}/close").expect(200)
    auction = market.new_auction(module_stack.operator)
    market.bid(rival, auction, 100).expect(201)
    market.bid(rider, auction, 200).expect(201)
    market.close(module_stack, auction)
    bought = market.order(rider, market.new_sale(module_stack)).expect(201)
    market.pay_by_hand(module_stack, bought)
    payment, = rider.get("/v1/payments").expect(200)["payments"]
    receiver.drain()
    duty.drain()

    assert receiver.types(bought) == ["order.held", "order.paid"]
    assert receiver.types(payment) == ["payment.pending", "payment.paid"]
    bids = [event["data"] for event in receiver.story(auction) if event["type"] == "auction.bid"]
    assert [(bid["leader_id"], bid["outbid_id"]) for bid in bids] == [(rival.id, None),
                                                                      (rider.id, rival.id)]
    assert receiver.types(auction)[0] == "auction.open"
    assert receiver.types(auction)[-1] == "auction.closed"
    assert duty.types(alarm) == ["sos.raised", "sos.updated", "sos.closed"]
    assert duty.story(alarm) == receiver.story(alarm) and len(duty.calls) == 3


def test_no_event_carries_a_code(module_stack, town, receiver):
    rider = module_stack.rider()
    sale = market.new_sale(module_stack, stock=1, price=0, voucher_amount=100)
    bought = market.order(rider, sale).expect(201)
    voucher = bought["passes"][0]["code"]
    ride = rider.ride(town, pin=True, voucher=voucher)
    trip = eventually(lambda: rider.post("/v1/ride-requests", ride).json.get("code", "").isdigit()
                      and rider.get("/v1/trips/current").expect(200))
    _, meal = order_food(module_stack, town, module_stack.merchant())
    auction = market.new_auction(module_stack.operator, reserve=987654321)
    receiver.drain()
    for subject, secret in ((trip, f'"{trip["code"]}"'), (meal, f'"{meal["code"]}"'),
                            (bought, voucher), (auction, " 987654321")):
        assert receiver.story(subject) and secret not in json.dumps(receiver.story(subject))


def test_events_outlive_a_kill_of_trip_svc_and_keep_their_ids(own_stack, town, receiver):
    receiver.answering.clear()
    rider, _, trip = ride_in(own_stack, town, "completed")
    eventually(lambda: receiver.types(trip) == RIDE)
    own_stack.kill("trip-svc")
    unanswered, receiver.calls = receiver.story(trip), []
    bought = market.order(rider, market.new_sale(own_stack)).expect(201)
    auction = market.new_auction(own_stack.operator)
    payment = rider.post("/v1/payments", {"order_id": bought["id"]}).expect(201)
    receiver.answering.set()
    hurry(own_stack)
    own_stack.up()
    eventually(lambda: own_stack.operator.get("/v1/webhooks").status == 200)
    receiver.drain()
    assert receiver.story(trip) == unanswered
    assert [receiver.types(each) for each in (bought, auction, payment)] == [
        ["order.held"], ["auction.open"], ["payment.pending"]]


def test_a_failure_backs_off_is_given_up_and_can_be_redelivered(module_stack, receiver):
    receiver.status = 500
    market.new_auction(module_stack.operator)

    def failure_after(attempts):
        return eventually(lambda: [each for each in receiver.failures()
                                   if each["attempts"] >= attempts])[0]

    failure = failure_after(2)
    assert receiver.calls[1].at - receiver.calls[0].at >= 1
    pauses_s = [1, 5, 30, 300, 1800, 7200, 18000, 36000, 86400, 86400]
    while failure["next_attempt_at"]:
        pause_s = pauses_s[failure["attempts"] - 1]
        tried_at = receiver.calls[failure["attempts"] - 1].at
        waited_s = unix_time(failure["next_attempt_at"]) - tried_at
        assert pause_s - 0.01 <= waited_s <= pause_s * 1.25 + 15
        hurry(module_stack)
        failure = failure_after(failure["attempts"] + 1)
    assert (failure["attempts"], failure["error"]) == (11, "The receiver answered 500")

    receiver.status = 200
    assert receiver.redeliver(event_id="another") == 0
    assert receiver.redeliver(event_id=failure["event_id"]) == 1
    eventually(lambda: not receiver.failures())
    assert [call.text for call in receiver.calls] == [receiver.calls[0].text] * 12


def test_a_receiver_that_has_gone_gets_nothing_until_it_is_enabled(module_stack, receiver, listen):
    receiver.status = 410
    first = market.new_auction(module_stack.operator)
    eventually(lambda: receiver.state()["disabled"])
    other = listen().subscribe(module_stack)
    second = market.new_auction(module_stack.operator)
    other.drain()
    assert other.story(second) and len(receiver.calls) == 1
    receiver.status, receiver.calls = 200, []
    receiver.redeliver()
    receiver.drain()
    assert receiver.story(first) and receiver.story(second)


def test_a_slow_receiver_delays_no_other(module_stack, receiver, listen):
    slow = listen().subscribe(module_stack)
    slow.answering.clear()
    auctions = [market.new_auction(module_stack.operator) for _ in range(20)]
    receiver.drain()
    assert all(map(receiver.story, auctions))
    eventually(lambda: len(slow.calls) >= 16)
    assert slow.state()["backlog"] >= 20
    slow.answering.set()
    slow.drain()
    assert all(map(slow.story, auctions))


def test_an_alarm_goes_ahead_of_a_backlog(module_stack, receiver):
    module_stack.sql("UPDATE trips.sinks SET disabled = true")
    module_stack.sql("""SELECT flagfall.event_publish('trip.searching', jsonb_build_object(
                            'id', gen_random_uuid(), 'version', 1)) FROM generate_series(1, 40)""")
    rider, _, trip = ride_in(module_stack, module_stack.operator.new_town(), "canceled")
    alarm = rider.act(trip, "sos").expect(201)
    receiver.answering.clear()
    receiver.redeliver()
    eventually(lambda: len(receiver.calls) >= 16)
    assert receiver.types(alarm) == ["sos.raised"]
    receiver.answering.set()
    receiver.drain()


def test_a_redirect_is_a_failure_and_is_not_followed(module_stack, receiver, listen):
    elsewhere = listen()
    receiver.status, receiver.location = 307, elsewhere.url
    market.new_auction(module_stack.operator)
    assert eventually(receiver.failures)[0]["error"] == "The receiver answered 307"
    assert elsewhere.connections == 0


def test_loopback_is_refused_by_address_and_by_name_unless_allowed(stack, module_stack, listen):
    barred, allowed = listen(), listen()
    refusal = stack.operator.post("/v1/webhooks", {"url": barred.url}).expect(422)
    assert "--webhook-networks" in json.dumps(refusal)
    for each, on in (barred, stack), (allowed, module_stack):
        each.subscribe(on, url=each.url.replace("127.0.0.1", "localhost"), events=["auction"])
        auction = market.new_auction(on.operator)
    assert "not public" in eventually(barred.failures)[0]["error"]
    assert barred.connections == 0
    eventually(lambda: allowed.story(auction))


def test_bad_webhooks_and_too_many_are_refused(module_stack, listen):
    operator, url = module_stack.operator, listen().url
    for body in ({"url": url.replace("http", "ftp")}, {"url": url.replace("//", "//me:secret@")},
                 {"url": url + "\r\nX: y"}, {"url": url, "events": ["weather"]}):
        assert operator.post("/v1/webhooks", body).refusal == (422, "invalid_input")
    replies = [operator.post("/v1/webhooks", {"url": url, "events": ["sos"]}) for _ in range(21)]
    assert replies.pop().refusal == (409, "limit_reached")
    for reply in replies:
        path = f"/v1/webhooks/{reply.expect(201)['id']}"
        operator.delete(path).expect(200)
    assert operator.delete(path).status == operator.get(f"{path}/failures").status == 404


@pytest.mark.parametrize("side", ["rider", "driver", "quitter"])
def test_erasure_reaches_events_that_wait(module_stack, town, receiver, side):
    stack, secret = module_stack, uuid.uuid4().hex
    stack.sql("UPDATE trips.sinks SET disabled = true")
    rider, driver, quitter = stack.rider(), idle_driver(stack), idle_driver(stack)
    trip = rider.book(town, note=secret if side != "quitter" else "")
    assign(stack, trip, quitter).expect(200)
    quitter.act(trip, "cancel").expect(200)
    assign(stack, trip, driver).expect(200)
    person = {"rider": rider, "driver": driver, "quitter": quitter}[side]
    alarm = person.act(trip, "sos", {"note": secret}).expect(201)
    stack.operator.post(f"/v1/alarms/{alarm['id']}/close").expect(200)
    rider.act(trip, "cancel").expect(200)
    age(stack, trip)
    auction = market.new_auction(stack.operator, reserve=1000)
    market.bid(rider, auction, 100).expect(201)
    market.close(stack, auction)
    market.pay_by_hand(stack, market.order(rider, market.new_sale(stack)).expect(201))
    eventually(lambda: not stack.sql("SELECT 1 FROM trips.outbox"))

    assert erase(stack, person, write_off=True).expect(200) == {"done": True}
    assert [line for line in all_stored(stack).splitlines()
            if person.id in line or secret in line] == []
    receiver.redeliver()
    receiver.drain()
    assert len(receiver.story(trip)) == 5
    assert receiver.story(trip)[1]["data"] == {"id": trip["id"], "version": 2,
                                               "status": "accepted", "erased": True}


@pytest.mark.parametrize("fate", [
    "DELETE FROM trips.sinks",
    "UPDATE trips.sinks SET kind = 'kafka', served_at = now() - interval '8 days'",
    "UPDATE trips.deliveries SET created_at = now() - interval '8 days'"],
    ids=["deleted", "kafka-forgotten", "disabled-for-a-week"])
def test_each_lost_event_is_counted_in_a_way_that_outlasts_the_daemon(module_stack, listen, fate):
    stack = module_stack
    eventually(lambda: stack.sql("SELECT trips.sinks_prune('{}')")
               and not stack.sql("SELECT 1 FROM trips.deliveries"))
    before = census_gauge(stack, "events_lost")
    listen().subscribe(stack, events=["auction"])
    stack.sql("UPDATE trips.sinks SET disabled = true")
    for _ in range(3):
        market.new_auction(stack.operator)
    stack.sql(fate)
    # As another copy would, which then dies before it hears the answer.
    stack.sql("SELECT trips.sinks_prune('{}')")
    eventually(lambda: census_gauge(stack, "events_lost") == before + 3)
    assert census_gauge(stack, "events_last_lost_timestamp_seconds") > 0


def test_old_events_and_keys_go_and_history_stays(module_stack, town, receiver):
    stack, operator, rider = module_stack, module_stack.operator, module_stack.rider()
    receiver.status = 500
    trip = rider.post("/v1/ride-requests", rider.ride(town), key="old").expect(201)
    market.order(rider, market.new_sale(stack), key="old").expect(201)
    operator.post("/v1/trackers", {"driver_id": "somebody"}, key="old").expect(201)
    rider.act(trip, "cancel", key="new").expect(200)
    stack.sql("UPDATE trips.deliveries SET created_at = now() - interval '8 days'"
              " WHERE type = 'trip.searching'")
    tables = [f"{owner}.idempotency_keys" for owner in ("trips", "market", "geo")]
    for table in tables:
        assert stack.sql(f"UPDATE {table} SET created_at = now() - interval '26 hours'"
                         " WHERE key = 'old' RETURNING 1")

    eventually(lambda: not stack.sql("SELECT 1 FROM trips.deliveries WHERE type = %s",
                                     "trip.searching"))
    eventually(lambda: "events_lost" in stack.log("trip-svc"))
    assert 0 < stack.sql("SELECT body -> 'event_lag_s' FROM trips.census('{}')")[0][0] < 3600
    assert stack.sql("SELECT type FROM trips.deliveries WHERE subject_id = %s",
                     trip["id"]) == [("trip.canceled",)]
    for table in tables:
        eventually(lambda: not stack.sql(f"SELECT 1 FROM {table} WHERE key = 'old'"))
    assert stack.sql("SELECT 1 FROM trips.idempotency_keys WHERE key = 'new'")
    assert len(rider.events(trip)) == 2
