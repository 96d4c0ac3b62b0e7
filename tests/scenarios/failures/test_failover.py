"""PostgreSQL's primary crashes, and its synchronous standby is promoted."""
import concurrent.futures
import contextlib
import os
import signal
import uuid

from harness.locks import holding_trip
from harness.market import new_sale, order
from harness.rides import ride_in, statuses
from harness.traffic import repeating
from harness.waiting import eventually

AWAITING_STANDBY = """SELECT pid FROM pg_stat_activity
                      WHERE wait_event = 'SyncRep' AND query ~ 'trip_create'"""


def settled(call):
    """Retries as an app would. Returns the reply, and whether the first try got it."""
    first = call()
    if first.status != 503:
        return first, True
    return eventually(lambda: (reply := call()).status != 503 and reply, 30), False


@contextlib.contextmanager
def replication_frozen(cluster):
    standby = cluster.pid(cluster.standby())
    with open(f"/proc/{standby}/task/{standby}/children") as children:
        pids = [int(pid) for pid in children.read().split()]
    with contextlib.ExitStack() as thaw:
        for pid in pids:
            os.kill(pid, signal.SIGSTOP)
            thaw.callback(os.kill, pid, signal.SIGCONT)
        yield


def test_nothing_acknowledged_is_lost_or_doubled_and_rides_and_streams_go_on(cluster):
    town, quiet_town = cluster.new_town(), cluster.new_town(search_s=600)
    sale = new_sale(cluster, stock=10000)
    rider, driver, trip = ride_in(cluster, town, "accepted", cluster.driver(town))
    pids = [cluster.pid(daemon) for daemon in cluster.daemons]

    def book():
        booker, key = cluster.rider(), uuid.uuid4().hex
        reply, at_once = settled(
            lambda: booker.post("/v1/ride-requests", booker.ride(quiet_town), key=key))
        made = reply.expect(201)
        assert settled(lambda: booker.act(made, "cancel", key=f"{key}-2"))[0].status == 200
        return "trip", made["id"], at_once

    def buy():
        buyer, key = cluster.rider(), uuid.uuid4().hex
        reply, at_once = settled(lambda: order(buyer, sale, key=key))
        return "order", reply.expect(201)["id"], at_once

    with rider.stream(f"/v1/trips/{trip['id']}/stream") as stream:
        with repeating(driver.report), repeating(book, book, buy, buy) as made:
            cluster.promote()
        assert settled(lambda: driver.act(trip, "arrive", key="arrive"))[0].status == 200
        stream.until(lambda event: event.data.get("status") == "arrived")

    stored = cluster.sql("""
        SELECT 'order', id::text FROM market.orders UNION ALL
        SELECT 'trip', id::text FROM trips.trips WHERE status = 'canceled'""")
    assert sorted(stored) == sorted((kind, name) for kind, name, _ in made)
    assert cluster.sql("SELECT count(*) FROM trips.trips WHERE status = 'searching'") == [(0,)]
    assert {at_once for _, _, at_once in made} == {True, False}

    eventually(cluster.is_in_touch)
    cluster.driver(town).take(cluster.rider().book(town), "arrive", "start", "complete")
    eventually(lambda: cluster.flagfall("status").returncode == 0)
    assert cluster.flagfall("check").returncode == 0
    assert [cluster.pid(daemon) for daemon in cluster.daemons] == pids

    with cluster.database() as database:
        database.autocommit = True
        database.cursor().execute("ALTER SYSTEM SET synchronous_standby_names = '*'")
        database.cursor().execute("SELECT pg_reload_conf()")
    eventually(lambda: "waiting for a standby" in cluster.flagfall("status").stdout)


def test_writes_cut_short_before_and_after_their_commit_are_settled_by_a_retry(cluster):
    town = cluster.new_town()
    rider, driver, trip = ride_in(cluster, town, "accepted")
    booker = cluster.rider()

    def book():
        return booker.post("/v1/ride-requests", booker.ride(town), key="key")

    def arrive():
        return driver.act(trip, "arrive", key="key")

    with concurrent.futures.ThreadPoolExecutor() as pool, holding_trip(cluster, trip) as queue:
        uncommitted = queue(arrive)
        with replication_frozen(cluster):
            unconfirmed = pool.submit(book)
            eventually(lambda: cluster.sql(AWAITING_STANDBY))
            cluster.kill(cluster.primary(), signal.SIGQUIT)
    assert uncommitted.result().refusal == unconfirmed.result().refusal == (503, "outcome_unknown")

    cluster.promote()
    booked = settled(book)[0].expect(201)
    assert settled(arrive)[0].status == 200
    eventually(cluster.is_in_touch)  # each copy finds the new primary in its own time
    assert [each["id"] for each in booker.get("/v1/trips").expect(200)["trips"]] == [booked["id"]]
    assert statuses(rider, trip) == ["searching", "accepted", "arrived"]
