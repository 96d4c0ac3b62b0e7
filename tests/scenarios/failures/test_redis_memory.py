"""Redis keeps nothing for good, loses no truth by that, and gets over being full."""
import itertools
import json
import time

import pytest

from harness.geo import city_at, driver_keys
from harness.rides import set_online
from harness.stores import acknowledged, await_relay, home_key
from harness.waiting import at_once, eventually

SETTINGS = {"fresh_s": 2}
DAY_S = 86400


@pytest.fixture
def stack(faulty_stack):
    return faulty_stack


def found_after_reports(stack, town, drivers, **terms):
    """A look that came so late that the reports had gone stale is made again."""
    def look():
        began = time.monotonic()
        for driver in drivers:
            driver.report()
        found = sorted(stack.operator.nearby_ids(town, **terms))
        return time.monotonic() - began < SETTINGS["fresh_s"] and [found]
    return eventually(look)[0]


def test_a_driver_whose_home_has_expired_comes_back_as_they_were(stack, town):
    store, city = stack.redis(), city_at(stack.operator, town)
    van, resting, plain = drivers = [stack.driver(town) for _ in range(3)]
    set_online(van, seats=8)
    set_online(resting, False)
    await_relay(stack)
    assert all(DAY_S < store.ttl(home_key(driver)) <= 7 * DAY_S for driver in drivers)
    eventually(lambda: not driver_keys(stack) and not store.sismember("geo:areas", city))

    store.delete(*map(home_key, drivers))
    at_once([driver.report for driver in drivers])
    assert found_after_reports(stack, town, drivers) == sorted([van.id, plain.id])
    assert found_after_reports(stack, town, drivers, seats=8) == [van.id]


def test_a_driver_whose_home_goes_while_they_report_still_hears_of_offers(stack, town):
    driver = stack.driver(town)
    stack.redis().delete(home_key(driver))
    driver.take(stack.rider().book(town))


def name_whose_turn_is_next():
    """Each driver's home is renewed at a time of day that follows from g_str_hash() of their id."""
    turn_s = int(time.time()) + 1
    for name in map("steady-{}".format, itertools.count()):
        digest = 5381
        for byte in name.encode():
            digest = (33 * digest + byte) % 2**32
        if (turn_s + digest) % DAY_S == 0:
            return name


def test_steady_reports_keep_a_home(stack, town):
    store = stack.redis()

    def is_renewed():
        driver = stack.driver(town, name_whose_turn_is_next())
        store.expire(home_key(driver), 60)
        return any(driver.report() and store.ttl(home_key(driver)) > DAY_S
                   or time.sleep(0.1) for _ in range(15))

    eventually(is_renewed)


def test_keys_that_an_earlier_version_left_are_deleted_and_the_states_sent_again(stack, town):
    store, van = stack.redis(), stack.driver(town)
    set_online(van, seats=8)
    await_relay(stack)
    area = f"geo:{{{city_at(van, town)}}}"
    old = [f"{area}:{part}" for part in ("drivers", "work", "dr5r", "dr5ru", "dr5ru7", "dr5ru7h")]
    for key in old:
        store.hset(key, "ghost", "")
    homes = {f"geo:home:{{old-{n}}}": store.get(home_key(van)) for n in range(1200)}
    store.mset({f"{area}:cursor": 0, **homes})
    epoch = store.get("geo:epoch")

    stack.start_copy("geo-svc")
    eventually(lambda: not store.exists(*old, f"{area}:cursor", *homes))
    eventually(lambda: store.get("geo:epoch") not in (epoch, b"upgraded"))
    assert store.ttl(home_key(van)) > DAY_S
    acknowledged(van, town)
    assert found_after_reports(stack, town, [van], seats=8) == [van.id]


def status_tells_of_it(stack):
    return "home_sweep" in str(json.loads(stack.flagfall("status", "--json").stdout)["problems"])


def test_a_full_redis_frees_its_memory_under_a_stream_of_reports(stack, town):
    store = stack.redis()
    van, others = stack.driver(town), [stack.driver(town) for _ in range(20)]
    set_online(van, seats=8)
    await_relay(stack)
    gone = {f"geo:home:{{gone-{n}}}": store.get(home_key(van)) for n in range(10000)}
    limit = store.info("memory")["used_memory"] + 700_000
    try:
        store.config_set("maxmemory", 1)
        assert [driver.post("/v1/locations", town).status for driver in others] == [503] * 20
        stack.operator.nearby(town)
        eventually(lambda: status_tells_of_it(stack))
        eventually(lambda: van.post("/v1/locations", town) and not driver_keys(stack))

        store.config_set("maxmemory", 0)
        store.mset(gone)
        store.config_set("maxmemory", limit)
        eventually(lambda: van.post("/v1/locations", town).status == 200, 30)
        assert found_after_reports(stack, town, [van], seats=8) == [van.id]
        eventually(lambda: not status_tells_of_it(stack))
    finally:
        store.config_set("maxmemory", 0)
