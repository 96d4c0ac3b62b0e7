"""The module in servers of this file's own: saved, replicated, misused and missing."""
import contextlib
import json
import random
import struct
import subprocess

import pytest
import redis

from harness.client import Client
from harness.geo import area_key, city_at, inspect, now_ms
from harness.stack import BIN, MODULE, REDIS_SERVER
from harness.stores import acknowledged
from harness.waiting import eventually

KEY, NOW_MS = "geo:{town}:buckets", 1_800_000_000_000
SETTLED, AVAILABLE, HAS_WORK = 1, 2, 4


@pytest.fixture
def stack(faulty_stack):
    return faulty_stack


@pytest.fixture
def serve(stack, tmp_path):
    """Gives a way to run a server, on one of the last two of the stack's ports."""
    @contextlib.contextmanager
    def running(*options, number=0, module=MODULE):
        port, folder = stack.port + 19 - number, tmp_path / str(number)
        folder.mkdir(exist_ok=True)
        command = [REDIS_SERVER, "--bind", "127.0.0.1", "--port", port, "--save", "", "--logfile",
                   "log", *options, *(["--loadmodule", module] if module else [])]
        with subprocess.Popen(list(map(str, command)), cwd=folder) as process:
            store = redis.Redis("127.0.0.1", port)
            store.port = port
            try:
                eventually(lambda: answers(store))
                yield store
                assert process.poll() is None, (folder / "log").read_text()
            finally:
                process.kill()
    return running


def answers(store):
    with contextlib.suppress(redis.ConnectionError):
        return store.ping()


def call(store, name, *arguments):
    return store.execute_command(f"FLAGFALL.{name}", *arguments)


def packed_time(time_ms):
    return time_ms.to_bytes(6, "little")


def fix(lat, lon, at_ms=NOW_MS):
    return 2 * packed_time(at_ms) + struct.pack("<iiH", round(lat * 1e7), round(lon * 1e7), 0)


def batch(fixes):
    return packed_time(NOW_MS) + b"".join(each + ids([name]) for name, each in fixes.items())


def state(flags=SETTLED | AVAILABLE, version=1, seats=4):
    return bytes([flags]) + packed_time(version) + struct.pack("<BBH", 0, seats, 0)


def ids(names):
    return b"".join(f"{name}\0".encode() for name in names)


def terms(lat, lon, radius_m=5000, limit=10, seats=1):
    return struct.pack("<dddHHBHBBB", lat, lon, radius_m, limit, 0, seats, 0, 0, 0, 0)


def stir(store, seed, drivers=1500):
    """Makes every kind of change, to more drivers than one chunk of a save holds."""
    choose = random.Random(seed)
    with store.pipeline(transaction=False) as calls:
        for first in range(0, drivers, 100):
            call(calls, "REPORT", KEY, batch({
                n: fix(choose.gauss(0, 0.01), choose.gauss(0, 0.01), NOW_MS + choose.randrange(99))
                for n in range(first, first + 100)}))
        for n in range(drivers):
            flags = choose.choice([SETTLED, *[SETTLED | AVAILABLE] * 3, SETTLED | HAS_WORK])
            call(calls, "UPDATE", KEY, n, state(flags, choose.randrange(9), choose.choice([4, 8])),
                 f"work {seed}" * (flags & HAS_WORK))
        call(calls, "UNSETTLE", KEY, ids(choose.sample(range(drivers), 50)))
        call(calls, "REMOVE", KEY, ids(choose.sample(range(drivers), 50)))
        for n in choose.sample(range(drivers), 50):
            call(calls, "LEAVE", KEY, n, NOW_MS, NOW_MS + 50)
        call(calls, "SWEEP", KEY, NOW_MS + 30, 2)
        calls.execute()


def contents(store):
    """Every record, the size of each driver's work, and what two searches find."""
    with store.pipeline(transaction=False) as calls:
        for n in range(1500):
            call(calls, "INSPECT", KEY, n)
        work = [each[5:] for each in calls.execute()]
    found = call(store, "SEARCH", KEY, 1, terms(0, 0, limit=100), terms(0.01, 0, seats=8))
    assert len(found) == 2 and all(found) and any(each > [0] for each in work)
    return call(store, "READ", KEY, ids(range(1500))), work, found


def test_an_area_comes_back_from_a_snapshot_and_from_a_dump(serve):
    with serve() as store:
        stir(store, 1)
        before, dump = contents(store), store.dump(KEY)
        store.save()
    with serve() as store:
        assert contents(store) == before
        store.unlink(KEY)
        store.restore(KEY, 0, dump)
        assert contents(store) == before


def test_an_area_comes_back_from_a_rewritten_append_only_file(serve):
    options = "--appendonly", "yes", "--appendfsync", "always", "--aof-use-rdb-preamble", "no"
    with serve(*options) as store:
        stir(store, 1)
        store.bgrewriteaof()
        eventually(lambda: (info := store.info("persistence"))["aof_rewrites"]
                   and not info["aof_rewrite_in_progress"])
        stir(store, 2, drivers=700)
        before = contents(store)
    with serve(*options) as store:
        assert contents(store) == before


def test_a_replica_holds_what_its_primary_does(serve):
    with serve("--repl-diskless-sync-delay", 0) as primary:
        stir(primary, 1)
        with serve("--replicaof", "127.0.0.1", primary.port, number=1) as replica:
            eventually(lambda: replica.exists(KEY))
            stir(primary, 2)
            eventually(lambda: contents(replica) == contents(primary))
            assert replica.info("errorstats") == {}
            eventually(lambda: call(primary, "SWEEP", KEY, NOW_MS + 99, 1) == 0)
            eventually(lambda: replica.keys() == primary.keys() == [])


def test_redis_counts_an_areas_memory_and_refuses_only_new_fixes_when_it_is_full(serve):
    with serve() as store:
        empty = store.info("memory")["used_memory"]
        stir(store, 1, drivers=10000)
        used = store.info("memory")["used_memory"] - empty
        assert 0.5 * used < store.memory_usage(KEY) <= used

        store.config_set("maxmemory", 1)
        with pytest.raises(redis.ResponseError, match="maxmemory"):
            call(store, "REPORT", KEY, batch({"new": fix(0, 0)}))
        names = [n for n, held in enumerate(call(store, "READ", KEY, ids(range(99)))) if held]
        assert call(store, "UPDATE", KEY, names[0], state(version=9), "") == 0
        assert call(store, "LEAVE", KEY, names[1], NOW_MS, NOW_MS + 99) == 0
        assert call(store, "UNSETTLE", KEY, ids(names[:3])) == 2
        assert call(store, "REMOVE", KEY, ids(names[:3])) == 2
        eventually(lambda: call(store, "SWEEP", KEY, NOW_MS + 99, 1) == 0)


def test_a_command_stops_between_costly_searches(serve):
    with serve() as store:
        call(store, "RESTORE", KEY, b"".join(fix(1, 1) + state() + ids([f"{n:05}", ""])
                                             for n in range(20000)))
        assert len(call(store, "SEARCH", KEY, 1, *[terms(2, 2)] * 64)) == 64
        found, = call(store, "SEARCH", KEY, 1, *[terms(1, 1, limit=2)] * 64)
        assert found == b"".join(bytes(8) + fix(1, 1) + ids([name]) for name in ("00000", "00001"))


def test_a_bad_command_is_refused_whole(serve):
    good = batch({"new": fix(1, 1)})
    refusals = [
        ("must be a fix", "REPORT", KEY, good, "other", batch({"far": fix(90.1, 0)})),
        ("must be a fix", "REPORT", KEY, good + fix(1, 1) + b"x" * 65 + b"\0"),
        ("must be a fix", "REPORT", KEY, good[:-1]),
        ("followed by a batch", "REPORT", KEY, good, KEY),
        ("at most 1024", "REPORT", KEY, batch({n: fix(1, 1) for n in range(1025)})),
        ("WRONGTYPE", "REPORT", KEY, good, "text", good),
        ("WRONGTYPE", "SCAN", "text", 0, 1),
        ("packed state", "UPDATE", KEY, "old", state(flags=32), ""),
        ("NUL", "UPDATE", KEY, "old", state(), "a\0b"),
        ("end with NUL", "REMOVE", KEY, "old\0new"),
        ("whole number", "LEAVE", KEY, "old", NOW_MS, "soon"),
        ("slices", "SWEEP", KEY, NOW_MS + 1, 0),
        ("cursor", "SCAN", KEY, 2**32, 1),
        ("terms", "SEARCH", KEY, 1, terms(float("nan"), 0)),
        ("terms", "SEARCH", KEY, 1, terms(0, 0, limit=501)),
        ("terms", "SEARCH", KEY, 1, terms(0, 0) + ids("ba")),
        ("number of arguments", "SEARCH", KEY, 1, *[terms(0, 0)] * 65),
        ("saved drivers", "RESTORE", KEY, fix(1, 1) + state() + ids(["new", ""]) + b"x"),
    ]
    with serve() as store:
        store.set("text", "")
        call(store, "REPORT", KEY, batch({"old": fix(1, 1)}))
        before = store.dump(KEY)
        for cause, *command in refusals:
            with pytest.raises(redis.ResponseError, match=cause):
                call(store, *command)
        assert (store.dump(KEY), store.dbsize()) == (before, 2)


def test_a_damaged_dump_is_refused_or_makes_a_sound_area(serve):
    with serve("--enable-debug-command", "yes", "--rdbcompression", "no") as store:
        store.execute_command("DEBUG", "SET-SKIP-CHECKSUM-VALIDATION", 1)
        call(store, "RESTORE", KEY, fix(1, 1) + state() + ids(["ann", "work"]))
        dump, refused = store.dump(KEY), 0
        body, tail = dump[:-10], dump[-10:]
        for at in range(1, len(body)):
            for damaged in body[:at], body[:at] + bytes([body[at] ^ 0x7f]) + body[at + 1:]:
                try:
                    store.restore(KEY, 0, damaged + tail, replace=True)
                except redis.ResponseError:
                    refused += 1
                assert inspect(store, KEY)["drivers"] == 1
        assert refused > len(body)


def test_many_searches_of_one_crowd_take_turns_and_are_all_answered(stack, town):
    store, crowd = stack.redis(), [f"{n:05}" for n in range(20000)]
    key = area_key(city_at(stack.operator, town))
    here = fix(town["lat"], town["lon"], now_ms())
    call(store, "RESTORE", key, b"".join(here + state() + ids([name, ""]) for name in crowd))
    searches = [{"point": town, "radius_m": 1000, "limit": 2, "excluded": crowd[:n][::-1]}
                for n in range(100)]
    store.config_resetstat()
    service = Client(stack.url("geo-svc"), stack.token("service", "dispatch-svc"))
    sent = service.send("POST", "/internal/searches", {"searches": searches})
    results = json.load(sent.getresponse())["results"]
    sent.close()
    assert [[each["id"] for each in found] for found in results] == [
        crowd[n:n + 2] for n in range(100)]
    assert store.info("commandstats")["cmdstat_flagfall.search"]["calls"] >= 100
    store.unlink(key)


def test_a_rerun_of_deploy_up_restarts_a_redis_whose_settings_lack_the_module(stack, town):
    settings, before = stack.state / "redis.conf", stack.pid("redis")
    lines = settings.read_text().splitlines(keepends=True)
    settings.write_text("".join(line for line in lines if "module" not in line))
    stack.up()
    assert stack.pid("redis") != before
    assert acknowledged(stack.driver(), town)["accepted"] == 1


def failed_start(stack, redis_url):
    done = subprocess.run([BIN / "geo-svc", "--port", str(stack.port + 13)], timeout=30, text=True,
                          env=stack.environment(redis_url=redis_url), capture_output=True)
    assert done.returncode == 1
    return done.stderr.splitlines()[-1]


def test_geo_svc_does_not_start_without_the_module_and_says_what_to_do(stack, serve):
    with serve(module=None) as store:
        said = failed_start(stack, f"redis://127.0.0.1:{store.port}")
    assert f"127.0.0.1:{store.port} lacks the module" in said and "loadmodule /usr/lib" in said

    with serve("--rename-command", "DBSIZE", "FLAGFALL.VERSION", module=None) as store:
        assert "has version 0 of" in failed_start(stack, f"redis://127.0.0.1:{store.port}")

    with serve("--user", "old", "on", ">secret", "+ping") as store:
        assert "users.acl" in failed_start(stack, f"redis://old:secret@127.0.0.1:{store.port}")


def test_one_node_of_a_cluster_that_lacks_the_module_is_named(stack, serve):
    def node(number, **module):
        return serve("--cluster-enabled", "yes", "--cluster-port", stack.port + 15 - number,
                     number=number, **module)

    with node(0) as seed, node(1, module=None) as other:
        seed.execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 9999)
        other.execute_command("CLUSTER", "ADDSLOTSRANGE", 10000, 16383)
        seed.execute_command("CLUSTER", "MEET", "127.0.0.1", other.port, stack.port + 14)
        eventually(lambda: len(seed.execute_command("CLUSTER", "SLOTS")) == 2)
        assert f":{other.port} lacks" in failed_start(stack, f"redis://127.0.0.1:{seed.port}")


def test_a_server_that_comes_back_without_the_module_is_waited_out(stack, serve, town):
    with serve() as store:
        url, _ = stack.start_copy("geo-svc", redis_url=f"redis://127.0.0.1:{store.port}")
        # By its second check of the server's role, the copy's start is over.
        greeted = store.info("commandstats")["cmdstat_hello"]["calls"]
        eventually(lambda: store.info("commandstats")["cmdstat_hello"]["calls"] >= greeted + 2)
    with serve(module=None):
        eventually(lambda: "lacks the module" in Client(url).get("/readyz").text)
        assert stack.driver().via(url).post("/v1/locations", town).refusal == (503, "unavailable")
    with serve():
        eventually(lambda: Client(url).get("/readyz").status == 200)
    assert stack.log("geo-svc").count("event=wrong_redis_module") == 1
