"""Export and erasure of one person's data."""
import struct
import time
import uuid

import psycopg2
import pytest

from harness import market
from harness.privacy import age, all_stored, erase, exported
from harness.rides import assign, ride_in, set_online
from harness.waiting import eventually


def test_an_export_comes_in_pages_to_the_person_and_to_operators(stack, town):
    rider, driver, first = ride_in(stack, town, "completed")
    second = rider.book(town)
    auction = market.new_auction(stack.operator, reserve=200000)
    for amount in 100000, 200000:
        market.bid(rider, auction, amount).expect(201)
    assert [trip["id"] for trip in exported(rider, "trips")] == [second["id"], first["id"]]
    assert [bid["amount"] for bid in exported(rider, "bids")] == [200000, 100000]
    assert exported(driver, "profile")[0]["driver"] == driver.state()
    for part in "offers alarms trails queues trackers orders auctions payments".split():
        assert exported(rider, part) == []
    path = f"/v1/people/{rider.id}/export"
    assert stack.operator.get(path).expect(200) == rider.get(path).expect(200)
    assert driver.get(path).refusal == (404, "not_found")
    assert "auction" in erase(stack, rider).expect(409)["detail"]


def test_erasure_waits_for_what_is_under_way(stack, town):
    rider, driver, trip = ride_in(stack, town, "in_progress")
    assert "trip under way" in erase(stack, driver).expect(409)["detail"]
    driver.act(trip, "complete").expect(200)
    assert "last minute" in erase(stack, rider).expect(409)["detail"]
    rider.post("/v1/payments", {"trip_id": trip["id"]}).expect(201)
    assert "payment" in erase(stack, rider).expect(409)["detail"]
    market.order(rider, market.new_sale(stack))
    assert "order" in erase(stack, rider).expect(409)["detail"]
    assert erase(stack, stack.operator).refusal == (403, "forbidden")


@pytest.mark.parametrize("side", ["rider", "driver"])
def test_erasure_leaves_no_trace_and_whole_accounts_even_after_a_failure(stack, town, side):
    secret = uuid.uuid4().hex
    rider, driver = stack.rider(f"r-{uuid.uuid4()}"), stack.driver(town, f"d-{uuid.uuid4()}")
    person = rider if side == "rider" else driver
    stack.operator.post("/v1/trackers", {"driver_id": driver.id}, key=driver.id).expect(201)
    set_online(driver, plate=secret)
    trip = rider.post("/v1/ride-requests", rider.ride(town, note=secret), key="a").expect(201)
    driver.answer(driver.await_offer(trip), key="a").expect(200)
    driver.act(trip, "cancel", {"reason": secret}).expect(200)
    assign(stack, trip, driver).expect(200)
    for action in "arrive", "start", "complete":
        driver.act(trip, action, key=action).expect(200)
    rider.act(trip, "rating", {"stars": 3, "comment": secret}).expect(201)
    alarm = person.act(trip, "sos", {"note": secret}).expect(201)
    assert "alarm" in erase(stack, person).expect(409)["detail"]
    stack.operator.post(f"/v1/alarms/{alarm['id']}/close").expect(200)
    payment = rider.post("/v1/payments", {"trip_id": trip["id"]}, key="b").expect(201)
    driver.post(f"/v1/payments/{payment['id']}/confirm").expect(200)
    bought = market.order(rider, market.new_sale(stack), key="c").expect(201)
    booking, = market.pay_by_hand(stack, bought)["passes"]
    stack.operator.post("/v1/check-ins", {"code": booking["code"]}).expect(200)
    set_online(driver, False, plate="")
    receipt = rider.get(f"/v1/trips/{trip['id']}/receipt").expect(200)
    age(stack, trip)

    (started,), = stack.sql("SELECT at FROM trips.events WHERE trip_id = %s"
                            " AND status = 'in_progress'", trip["id"])
    fixes = b"".join(int(at * 1000).to_bytes(6, "little") + struct.pack("<iiHH", lat, -5, 5, 0)
                     for at, lat in [(started.timestamp(), -110000000), (time.time(), 120000000)])
    stack.sql("INSERT INTO geo.trails VALUES (now(), %s, %s)", driver.id, fixes)

    def latitudes():
        return {fix["lat"] for part in exported(driver, "trails") for fix in part["fixes"]}

    assert len(exported(driver, "trackers")) == len(exported(driver, "payments")) == 1
    assert latitudes() >= {-11, 12}
    eventually(lambda: not stack.sql("SELECT 1 FROM trips.outbox WHERE driver_id = %s", driver.id))
    with stack.database() as database, database.cursor() as cursor:
        cursor.execute("SELECT FROM market.payments WHERE id = %s FOR UPDATE", [payment["id"]])
        assert erase(stack, person).status == 503
    assert eventually(lambda: erase(stack, person).json.get("done"))
    assert erase(stack, person).expect(200)["seen"] is False

    stored = all_stored(stack)
    assert [line[:300] for line in stored.splitlines() if person.id in line or secret in line] == []
    assert latitudes() & {-11, 12} == ({12} if side == "rider" else set())
    after = stack.operator.trip(trip)
    assert after["erased"] and after["pickup"] == after["dropoff"] == {"lat": 0, "lon": 0}
    assert after[f"{side}_id"] in stack.sql(
        "SELECT payer_id, driver_id FROM market.payments WHERE id = %s", payment["id"])[0]
    kept = stack.operator.get(f"/v1/trips/{trip['id']}/receipt").expect(200)
    assert (kept["lines"], kept["total"]) == (receipt["lines"], receipt["total"])
    checked = stack.flagfall("check")
    assert checked.returncode == 0, checked.stdout
    with pytest.raises(psycopg2.Error, match="append-only"):
        stack.sql("UPDATE market.ledger SET actor_id = 'somebody'")


def test_a_history_of_several_batches_gets_one_pseudonym(stack, town):
    rider, trips = stack.rider(f"r-{uuid.uuid4()}"), []
    for _ in range(30):
        trips.append(rider.book(town))
        rider.act(trips[-1], "cancel").expect(200)
        age(stack, trips[-1])
    assert erase(stack, rider).expect(200) == {"done": True}
    pseudonym, = {stack.operator.trip(trip)["rider_id"] for trip in trips}
    assert pseudonym.startswith("erased-") and rider.id not in all_stored(stack)


def test_erasure_reaches_the_bookings_that_a_person_checked_in(stack):
    driver = stack.driver(name=f"d-{uuid.uuid4()}")
    booking, = market.order(stack.rider(), market.new_sale(stack, price=0)).expect(201)["passes"]
    driver.post("/v1/check-ins", {"code": booking["code"]}).expect(200)
    assert erase(stack, driver).expect(200) == {"done": True}
    (checker,), = stack.sql("SELECT checked_in_by FROM market.passes WHERE code = %s",
                            booking["code"])
    assert checker.startswith("erased-")


def test_erasing_an_id_that_nobody_has_used_says_so(stack, town):
    reply = erase(stack, stack.rider()).expect(200)
    assert (reply["done"], reply["seen"]) == (True, False) and "passenger=" in reply["notice"]
    assert erase(stack, stack.driver(town)).expect(200) == {"done": True}
