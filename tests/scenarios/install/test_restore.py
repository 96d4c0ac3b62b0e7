"""A backup of a stack from deploy/up, and the erasures that its restore undoes."""

from harness.database import restore
from harness.market import new_sale, order, pay_by_hand
from harness.privacy import age, all_stored, erase
from harness.rides import ride_in
from harness.shop import statement_of


def test_one_command_repeats_the_erasures_made_since_a_backup(own_stack, tmp_path):
    stack, dump = own_stack, tmp_path / "flagfall.dump"
    returned = stack.rider("came-back")
    erase(stack, returned).expect(200)
    bought = pay_by_hand(stack, order(returned, new_sale(stack)).expect(201))
    rider, driver, trip = ride_in(stack, stack.operator.new_town(), "completed")
    age(stack, trip)
    pay_by_hand(stack, order(rider, new_sale(stack)).expect(201))
    assert "cannot write" in stack.flagfall("backup", tmp_path / "absent/dump").stderr
    written = stack.flagfall("backup", dump)
    assert written.returncode == 0 and "flagfall erasures repeat" in written.stdout, written.stderr
    assert dump.stat().st_mode & 0o77 == 0

    payment = driver.post("/v1/payments", {"trip_id": trip["id"]}).expect(201)
    driver.post(f"/v1/payments/{payment['id']}/confirm").expect(200)
    erase(stack, rider, write_off=True).expect(200)
    record = (stack.state / "erasures").read_text()
    assert rider.id not in record and stack.operator.trip(trip)["rider_id"][7:] not in record
    restore(stack, dump)
    assert stack.operator.trip(trip)["rider_id"] == rider.id

    stranger = stack.flagfall("erasures", "repeat", token_secret="another secret" * 3)
    assert stranger.returncode == 1 and "another token secret" in stranger.stderr
    for files, count in ([], 1), ([stack.state / "market-svc.log"], 0):
        repeated = stack.flagfall("erasures", "repeat", *files)
        assert (repeated.returncode, repeated.stdout) == (0, f"People erased again: {count}\n")
    assert rider.id not in all_stored(stack)
    assert statement_of(driver, trip)[0] == trip["fare"]["amount"]
    payment = driver.post("/v1/payments", {"trip_id": trip["id"]}).expect(201)
    driver.post(f"/v1/payments/{payment['id']}/confirm").expect(200)
    assert returned.get("/v1/orders").expect(200)["orders"] == [bought]
