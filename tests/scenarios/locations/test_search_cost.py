"""A search reads only the cells that can answer it, by Redis's own count of commands."""
from harness.people import shifted
from harness.rides import set_online
from harness.waiting import eventually


def cells_read(stack, search):
    def count():
        return stack.redis().info("commandstats").get("cmdstat_hmget", {"calls": 0})["calls"]
    before = count()
    found = search()
    return count() - before, found


def test_a_search_for_a_rare_vehicle_passes_over_the_ordinary_ones(own_stack):
    operator = own_stack.operator
    town = operator.new_town()
    for step in range(-20, 20):
        own_stack.driver(shifted(town, north_m=700 * step))
    van = own_stack.driver(shifted(town, east_m=9000))
    set_online(van, features=["wheelchair"])

    def search(**filters):
        return lambda: operator.nearby_ids(town, radius_m=50000, limit=50, **filters)

    eventually(search(features="wheelchair"))
    assert cells_read(own_stack, search())[0] == 41
    assert cells_read(own_stack, search(features="wheelchair")) == (1, [van.id])
    assert cells_read(own_stack, search(features="wheelchair", seats=5)) == (0, [])

    set_online(van, features=["pets"])
    eventually(search(features="pets"))
    assert cells_read(own_stack, search(features="wheelchair")) == (0, [])


def test_a_rider_who_filters_may_ask_for_fewer(stack, town):
    rider = stack.rider()
    assert rider.nearby(town, limit=500) == rider.nearby(town, limit=50, features="pets") == []
    reply = rider.get("/v1/nearby", **town, limit=51, features="pets")
    assert [fault["field"] for fault in reply.expect(422)["errors"]] == ["limit"]
