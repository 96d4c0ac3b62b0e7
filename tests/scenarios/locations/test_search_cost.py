"""A search reads only the buckets that can answer it, by the module's own count."""
from harness.geo import module_count
from harness.people import shifted
from harness.rides import set_online
from harness.waiting import eventually

BUCKET_FULL = 64


def drivers_read(stack, search):
    before = module_count(stack, "drivers_read")
    found = search()
    return module_count(stack, "drivers_read") - before, found


def test_a_search_for_a_rare_vehicle_passes_over_the_ordinary_ones(own_stack):
    operator = own_stack.operator
    town = operator.new_town()
    for step in range(-100, 100):
        own_stack.driver(shifted(town, north_m=50 * step))
    van = own_stack.driver(shifted(town, east_m=9000))
    set_online(van, features=["wheelchair"])

    def search(limit=50, **filters):
        return lambda: operator.nearby_ids(town, radius_m=50000, limit=limit, **filters)

    eventually(search(features="wheelchair"))
    assert drivers_read(own_stack, search(limit=500))[0] == 201
    read, found = drivers_read(own_stack, search(features="wheelchair"))
    assert read <= BUCKET_FULL and found == [van.id]
    assert drivers_read(own_stack, search(features="wheelchair", seats=5)) == (0, [])

    set_online(van, features=["pets"])
    eventually(search(features="pets"))
    assert drivers_read(own_stack, search(features="wheelchair")) == (0, [])


def test_a_rider_who_filters_may_ask_for_fewer(stack, town):
    rider = stack.rider()
    assert rider.nearby(town, limit=500) == rider.nearby(town, limit=50, features="pets") == []
    reply = rider.get("/v1/nearby", **town, limit=51, features="pets")
    assert [fault["field"] for fault in reply.expect(422)["errors"]] == ["limit"]
