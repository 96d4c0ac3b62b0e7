"""A backup of a running service, restored on a fresh server and then over the same one."""
import contextlib

from harness.market import new_sale, order, pay_by_hand, read_order
from harness.server import bare_server


@contextlib.contextmanager
def server_with_package():
    with bare_server() as server:
        server.add_postgres()
        server.install_package()
        yield server


def test_a_ride_under_way_at_the_backup_is_finished_on_a_fresh_server():
    with server_with_package() as old:
        old.run("flagfall setup --copies 1")
        with old.visited():
            town = old.new_town()
            finished = old.serve_ride(town)
            rider, driver = old.rider(), old.driver(town)
            booking = {"target": "/v1/ride-requests", "body": rider.ride(town), "key": "once"}
            trip = driver.take(rider.call("POST", **booking).expect(201), "arrive", "start")
            bought = pay_by_hand(old, order(rider, new_sale(old)).expect(201))
        assert "cannot write" in old.refusal("flagfall backup /absent/flagfall.dump")
        old.run("cd /root; flagfall backup flagfall.dump; tar -cf etc.tar -C /etc flagfall")
        assert old.path("/root/flagfall.dump").stat().st_mode & 0o77 == 0
        kept = {name: old.path(name).read_bytes()
                for name in ("/root/flagfall.dump", "/root/etc.tar")}

    with server_with_package() as new:
        for name, content in kept.items():
            new.path(name).write_bytes(content)
        new.run("cd /root; tar -xf etc.tar -C /etc; flagfall setup --restore flagfall.dump >told")
        assert "flagfall erasures repeat" in new.path("/root/told").read_text()
        with new.visited():
            assert new.operator.trip(finished)["status"] == "completed"
            assert read_order(new.operator, bought) == bought
            assert rider.call("POST", **booking).expect(201)["id"] == trip["id"]
            driver.act(trip, "complete").expect(200)
            new.run("flagfall check")
            new.operator.post(f"/v1/people/{new.rider().id}/erase").expect(200)
            go_back_in_place(new, driver, trip)
            new.run("test -s /var/lib/flagfall-market/erasures && flagfall erasures repeat")
            new.serve_ride(town)
        new.run("flagfall check")


def go_back_in_place(server, driver, trip):
    assert "not empty" in server.refusal("flagfall setup --restore /root/flagfall.dump")
    server.run("""systemctl stop flagfall.target 'flagfall-*.service'
                  runuser -u postgres -- psql -c 'ALTER DATABASE flagfall RENAME TO flagfall_old'
                  flagfall setup --restore /root/flagfall.dump""")
    assert driver.trip(trip)["status"] == "in_progress"
    driver.act(trip, "complete").expect(200)
    driver.put("/v1/drivers/me", {"online": False}).expect(200)
