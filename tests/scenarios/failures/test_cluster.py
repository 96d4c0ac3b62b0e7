"""Cities on a Redis Cluster whose slots move, and whose nodes die, freeze or fill up."""
import itertools
import json
import time
import urllib.parse

from harness.client import Client
from harness.cluster import NODES, slot_of
from harness.geo import add_city, area_key, city_at, inspect, sightings
from harness.links import link_of
from harness.people import box, shifted
from harness.rides import match_of, ride_in, set_online
from harness.stores import acknowledged, await_relay, await_trail, ride_with_unsent_fixes
from harness.traffic import repeating
from harness.waiting import eventually
from harness.zones import put_zone


def status(cluster):
    return json.loads(cluster.flagfall("status", "--json").stdout)


def is_partial(cluster, point):
    return cluster.operator.get("/v1/nearby", **point).expect(200).get("partial", False)


def driver_of(cluster, shard, at):
    """One whose home is on that shard."""
    return cluster.driver(at, cluster.name_on(shard))


def new_van(cluster, shard, at):
    driver = driver_of(cluster, shard, at)
    set_online(driver, seats=8)
    eventually(lambda: driver.id in cluster.operator.nearby_ids(at, seats=8))
    return driver


def holders(cluster, pattern):
    return [shard for shard in cluster.shards() if cluster.redis(shard).keys(pattern)]


def error_count(cluster, shard, error):
    """Of the form "count=3", or None."""
    return cluster.redis(shard).info("errorstats").get(f"errorstat_{error}")


def whole_ride(cluster, town, driver):
    rider = cluster.rider()
    trip = driver.take(rider.book(town), "arrive", "start", "complete")
    assert rider.trip(trip)["status"] == "completed"
    eventually(lambda: driver.report()["trips"] == [])
    return trip


def twin_towns(cluster, west_shard, east_shard):
    """Points on either side of the border between two cities."""
    town, name = cluster.new_town(west_shard, offer_s=120), cluster.name_on(east_shard)
    lat, lon = town["lat"], town["lon"] + 0.1
    add_city(cluster, box(lat - 0.1, lon, lat + 0.1, lon + 0.2), name)
    west, east = (shifted({"lat": lat, "lon": lon}, east_m=metres) for metres in (-400, 400))
    cluster.await_city(east, name)
    return west, east


class Move:
    """The steps of `redis-cli --cluster reshard`, for one hash tag's slot."""

    def __init__(self, cluster, tag, target):
        self.slot, self.host = slot_of(tag), NODES[target]
        self.source, self.target = cluster.redis(cluster.shard_of(tag)), cluster.redis(target)
        self.primaries = [self.target, self.source, *map(cluster.redis, cluster.shards())]
        self.set_slot(self.target, "IMPORTING", self.source)
        self.set_slot(self.source, "MIGRATING", self.target)

    def set_slot(self, node, how, other):
        node.execute_command("CLUSTER", "SETSLOT", self.slot, how,
                             other.execute_command("CLUSTER", "MYID"))

    def carry(self, count=1000):
        keys = self.source.execute_command("CLUSTER", "GETKEYSINSLOT", self.slot, count)
        login = self.target.get_connection_kwargs()
        self.source.migrate(self.host, login["port"], keys, 0, 5000, auth=login["password"])

    def finish(self):
        for node in self.primaries:
            self.set_slot(node, "NODE", self.target)


def test_each_city_is_on_one_shard_and_each_home_on_its_own(cluster):
    shards = cluster.shards()
    assert len(shards) == 3
    for shard, home in zip(shards, shards[1:] + shards):
        town = cluster.new_town(shard)
        driver = driver_of(cluster, home, town)
        assert holders(cluster, f"geo:{{{city_at(driver, town)}}}:*") == [shard]
        assert holders(cluster, f"geo:home:{{{driver.id}}}") == [home]
    whole_ride(cluster, town, driver)

    report = eventually(lambda: (now := status(cluster))["drivers_reporting"] == 3 and now)
    assert (report["problems"], len(report["daemons"])) == ([], len(cluster.daemons))
    assert report["stores"] == {"postgres": "up", "redis": "up"}


def test_one_address_is_enough_to_find_the_cluster(cluster):
    url, _ = cluster.start_copy("geo-svc")
    assert "," not in cluster.env["FLAGFALL_REDIS_URL"]
    for shard in cluster.shards():
        assert driver_of(cluster, shard, None).via(url).report({"lat": 60, "lon": 60})["accepted"]


def test_a_driver_crosses_between_shards_with_their_state_and_a_search_merges_both(cluster):
    first, second, third = cluster.shards()
    west, east = twin_towns(cluster, first, second)
    van = new_van(cluster, third, west)
    others = [cluster.driver(shifted(side, north_m)) for side, north_m
              in [(east, 1000), (west, 2000), (east, 2200)]]
    for side in east, west, east:
        van.report(side)
        assert sightings(cluster, van, west) == [side]
        assert cluster.operator.nearby_ids(west, seats=8) == [van.id]
        assert cluster.operator.nearby_ids(west) == [driver.id for driver in (van, *others)]

    offer = van.await_offer(cluster.rider().book(west))
    assert [van.report(side)["offers"] for side in (west, west, east)] == [[offer]] * 3
    van.answer(offer).expect(200)
    in_hand = eventually(lambda: van.report()["trips"])
    assert van.report(west)["trips"] == in_hand
    assert not inspect(cluster.redis(second), area_key(city_at(van, east)), van.id)


def test_a_driver_who_returns_to_a_city_that_missed_their_leaving_hears_of_offers(cluster):
    first, second, third = cluster.shards()
    west, east = twin_towns(cluster, first, second)
    van, other = new_van(cluster, third, west), new_van(cluster, third, shifted(west, 9000))
    await_relay(cluster)
    with cluster.frozen("trip-svc"), cluster.frozen("trip-svc-2"):
        cluster.redis(third).flushall()
        assert van.post("/v1/locations", east).refusal == (503, "unavailable")
    eventually(lambda: cluster.redis(third).exists(f"geo:home:{{{other.id}}}"))
    await_relay(cluster)
    van.report(west)
    van.take(cluster.rider().book(west), "arrive", "start", "complete")


def test_a_city_moves_to_another_shard_while_its_drivers_report(cluster):
    source, target, _ = cluster.shards()
    town = cluster.new_town(source)
    city, drivers = city_at(cluster.operator, town), [cluster.driver(town) for _ in range(4)]
    van, steps = new_van(cluster, source, town), itertools.count()

    def wander(driver):
        return lambda: driver.report(shifted(town, next(steps) % 7 * 400))["accepted"]

    def await_error(error):
        before = error_count(cluster, source, error)
        eventually(lambda: error_count(cluster, source, error) != before)

    moved = error_count(cluster, source, "MOVED")
    with repeating(*map(wander, drivers)) as accepted:
        move = Move(cluster, city, target)
        move.carry()
        await_error("ASK")
        move.finish()
    assert set(accepted) == {1} and error_count(cluster, source, "MOVED") != moved
    assert holders(cluster, f"geo:{{{city}}}:*") == [target]
    assert [sightings(cluster, driver, town) for driver in drivers] == [
        [driver.at] for driver in drivers]
    assert cluster.operator.nearby_ids(town, seats=8) == [van.id]


def test_a_home_is_followed_halfway_through_a_move_to_a_node_that_knows_no_scripts(cluster):
    source, target, third = cluster.shards()
    town = cluster.new_town(third)
    van, outside = new_van(cluster, source, town), shifted(town, 15000)
    move = Move(cluster, van.id, target)
    move.carry()
    for shard in source, target, third:
        cluster.redis(shard).script_flush()
    van.report(outside)
    move.finish()
    assert cluster.operator.nearby_ids(outside, seats=8) == [van.id]
    assert sightings(cluster, van, town) == [outside]


def test_erasure_finds_a_driver_whose_home_was_lost(cluster):
    home, shard, _ = cluster.shards()
    town = cluster.new_town(shard)
    driver = driver_of(cluster, home, town)
    cluster.redis(home).flushall()
    assert cluster.operator.post(f"/v1/people/{driver.id}/erase").expect(200)["done"]
    assert sightings(cluster, driver, town) == []


def test_a_shard_that_is_out_of_memory_stops_only_its_own_cities(cluster):
    full, shard, _ = cluster.shards()
    stopped, town = cluster.new_town(full), cluster.new_town(shard)
    driver = driver_of(cluster, full, town)
    cluster.rider().book(stopped)
    cluster.redis(full).config_set("maxmemory", 1)
    try:
        assert cluster.driver().post("/v1/locations", stopped).refusal == (503, "unavailable")
        whole_ride(cluster, town, driver)
    finally:
        cluster.redis(full).config_set("maxmemory", 0)


def test_a_user_who_may_not_read_the_map_is_told_so(cluster):
    port = cluster.redis().get_connection_kwargs()["port"]
    for name in "redis", "redis-2":
        cluster.redis(name).execute_command("ACL", "SETUSER", "blind", "on", ">secret", "+ping")
    url, _ = cluster.start_copy(
        "trip-svc", redis_url=f"redis://blind:secret@127.0.0.1:{port},127.0.0.2:{port}")
    eventually(lambda: "cluster|slots" in cluster.log("trip-svc"))
    assert Client(url).get("/readyz").expect(200)["redis"] == "down"


def test_a_replica_that_was_behind_takes_over_and_is_corrected(cluster):
    shard = cluster.shards()[0]
    replica, town = cluster.replica_of(shard), cluster.new_town(shard)
    driver, hired = driver_of(cluster, shard, town), driver_of(cluster, shard, town)
    _, _, trip = ride_in(cluster, town, "in_progress", driver)
    await_relay(cluster)
    primary = cluster.redis(shard)
    written = primary.info("replication")["master_repl_offset"]
    eventually(lambda: cluster.redis(replica).info("replication")["slave_repl_offset"] >= written)

    # A node that is importing a slot goes on naming its dead owner.
    move = Move(cluster, cluster.name_on(shard), cluster.shards()[1])
    with driver.stream("/v1/drivers/me/stream") as stream:
        with cluster.frozen(replica):
            primary.client_kill_filter(_type="slave")
            driver.act(trip, "complete").expect(200)
            ride_in(cluster, town, "in_progress", hired)
            await_relay(cluster)
            cluster.kill(shard)
        assert acknowledged(hired, town)["trips"]
        eventually(lambda: replica in cluster.shards(), 30)
        eventually(lambda: cluster.operator.get("/v1/nearby", **town).json.get("drivers"))
        trip = cluster.rider().book(town)
        stream.until(lambda event: trip["id"] in [each["trip_id"] for each in event.data["offers"]])
    assert driver.take(trip)["status"] == "accepted"
    eventually(lambda: status(cluster)["healthy"])
    move.set_slot(move.target, "NODE", cluster.redis(replica))
    move.target.execute_command("CLUSTER", "SETSLOT", move.slot, "STABLE")


def test_a_replica_that_takes_over_has_the_drivers_before_they_report_again(cluster):
    shard = cluster.shards()[0]
    town, replica = cluster.new_town(shard), cluster.redis(cluster.replica_of(shard))
    van, car = new_van(cluster, shard, town), cluster.driver(shifted(town, 500))
    key = area_key(city_at(van, town))
    replica.execute_command("READONLY")
    eventually(lambda: inspect(replica, key)["available"] == 2)
    cluster.fail_over(shard)
    found = eventually(lambda: cluster.operator.get("/v1/nearby", **town).json.get("drivers"), 30)
    assert [each["id"] for each in found] == [van.id, car.id]


def test_keys_of_an_earlier_version_are_deleted_on_every_shard(cluster):
    old = [(cluster.redis(shard), f"geo:{{{cluster.name_on(shard)}}}:drivers")
           for shard in cluster.shards() * 2]
    for node, key in old:
        node.hset(key, "ghost", "")
    cluster.start_copy("geo-svc")
    eventually(lambda: not any(node.exists(key) for node, key in old))


def test_a_frozen_primary_is_replaced_while_other_cities_report(cluster):
    frozen, shard, _ = cluster.shards()
    town, other_town = cluster.new_town(frozen), cluster.new_town(shard)
    van, other = new_van(cluster, frozen, town), driver_of(cluster, shard, other_town)
    with repeating(other.report), cluster.frozen(frozen):
        assert van.post("/v1/locations", town).status == 503
        eventually(lambda: van.post("/v1/locations", town).status == 200, 30)
    eventually(lambda: cluster.redis(frozen).info("replication")["role"] == "slave")
    eventually(lambda: status(cluster)["healthy"])
    van.report()
    eventually(lambda: cluster.operator.nearby_ids(town, seats=8) == [van.id])


def ride_from_a_queue_with_a_trail(cluster, town, driver):
    put_zone(cluster, town)
    copies = [driver.via(cluster.url(name)) for name in ("geo-svc", "geo-svc-2")]
    driver.report(town)
    eventually(lambda: all(copy.report(town).get("queues") for copy in copies))
    cluster.driver(shifted(town, 1000))
    rider = cluster.rider()
    trip = driver.take(rider.book(town), "arrive", "start")
    assert match_of(cluster, trip)["reason"] == "queue"
    eventually(lambda: driver.report()["trips"])

    tracker = cluster.operator.post("/v1/trackers", {"driver_id": driver.id}).expect(201)
    phone, path = Client(cluster.url()), urllib.parse.urlsplit(tracker["url"]).path
    point = shifted(town, 5)
    with rider.stream(f"/v1/trips/{trip['id']}/stream") as stream:
        message = {"_type": "location", **point, "tst": int(time.time()) + 1}
        eventually(lambda: phone.post(path, message).status == 200)
        stream.until(lambda event: event.name == "position" and event.data["lat"] == point["lat"])
    eventually(lambda: rider.get(f"/v1/trips/{trip['id']}/trail").expect(200)["geometry"])
    driver.act(trip, "complete").expect(200)


def test_losing_a_whole_shard_leaves_other_cities_untouched(cluster):
    lost, second, third = cluster.shards()
    dark, lit = twin_towns(cluster, lost, second)
    empty_town = cluster.new_town(third)
    stranded, homeless = new_van(cluster, third, dark), new_van(cluster, lost, lit)
    _, _, under_way = ride_in(cluster, dark, "in_progress", stranded)
    far_town = cluster.new_town(third)
    traveller = new_van(cluster, lost, shifted(lit, east_m=15000))
    latecomer = driver_of(cluster, lost, far_town)
    _, _, carried = ride_in(cluster, traveller.at, "in_progress", traveller)
    backlog = ride_with_unsent_fixes(cluster, far_town, latecomer)

    with repeating(homeless.report):
        for node in cluster.replica_of(lost), lost:
            cluster.kill(node)
        assert stranded.post("/v1/locations", dark).status == 503
        assert cluster.operator.get("/v1/nearby", **dark).refusal == (503, "unavailable")
        assert cluster.operator.nearby_ids(lit) == [homeless.id]
        assert is_partial(cluster, lit)
        eventually(lambda: not is_partial(cluster, far_town))
        assert cluster.rider().post("/v1/quotes", cluster.rider().ride(dark)).json["partial"]

        assert [trip["id"] for trip in traveller.report(far_town)["trips"]] == [carried["id"]]
        latecomer.post("/v1/locations", backlog).expect(200)
        await_trail(cluster, latecomer, backlog)
        homeless.report(at=time.time() - 300)
        stranded.act(under_way, "complete").expect(200)
        cluster.rider().book(shifted(dark, east_m=-15000))

        ride_from_a_queue_with_a_trail(cluster, empty_town, driver_of(cluster, lost, empty_town))
        eventually(lambda: cluster.redis(third).cluster("info")["cluster_slots_fail"] != "0")
        whole_ride(cluster, lit, homeless)
        homeless.report(lit)
        report = status(cluster)
        assert (report["healthy"], report["stores"]["redis"]) == (False, "down in part")
        assert report.get("drivers_reporting") is None
        cluster.up()

    eventually(lambda: stranded.post("/v1/locations", dark).status == 200)
    eventually(lambda: cluster.operator.nearby_ids(dark, seats=8) == [stranded.id, homeless.id])
    eventually(lambda: status(cluster)["healthy"])


def test_pushes_reach_links_on_both_copies_as_another_shard_dies(cluster):
    lost, *shards = cluster.shards()
    town = cluster.new_town(shards[0], offer_s=120)
    driver = driver_of(cluster, shards[1], town)
    links = [link_of(cluster, driver, cluster.url(copy)) for copy in ("geo-svc", "geo-svc-2")]
    trip = cluster.rider().book(town)
    offer, same = (link.await_offer(trip) for link in links)
    assert offer == same
    cluster.kill(lost)
    driver.answer(offer).expect(200)
    for link in links:
        link.await_status(trip, "accepted")


def test_sync_is_answered_while_the_drivers_home_is_down(cluster):
    lost, *shards = cluster.shards()
    town = cluster.new_town(shards[0], offer_s=120)
    driver = driver_of(cluster, lost, town)
    link = link_of(cluster, driver)
    trip = cluster.rider().book(town)
    driver.answer(link.await_offer(trip)).expect(200)
    link.await_status(trip, "accepted")
    cluster.kill(lost)
    link.say(town, "sync")
    assert [each["id"] for each in link.await_answer(2)[-1]["trips"]] == [trip["id"]]
