"""What follows from recent demand: the map, surge, and advice to idle drivers."""
from harness.geo import city_at, distance_m
from harness.people import shifted
from harness.rides import set_online
from harness.waiting import eventually


def demand_town(stack, **demand):
    """Its outlook is drawn twice a second, and its cars are as much faster."""
    return stack.operator.new_town({"demand": {"window_s": 10, **demand}}, travel_factor=1 / 60)


def ask(stack, point, riders):
    """Requests that leave nothing behind but their mark on the demand."""
    for rider in riders:
        rider.act(rider.book(point), "cancel").expect(200)


def crowd(stack, size):
    return [stack.rider() for _ in range(size)]


def demand_map(stack, town):
    return stack.operator.get(f"/v1/cities/{city_at(stack.operator, town)}/demand").expect(200)


def totals(stack, town):
    cells = demand_map(stack, town)["cells"]
    return sum(cell["drivers"] for cell in cells), sum(cell["requests"] for cell in cells)


def await_outlooks(stack, town, count):
    for _ in range(count):
        before = demand_map(stack, town)["at"]
        eventually(lambda: demand_map(stack, town)["at"] != before)


def quote(stack, point):
    rider = stack.rider()
    return rider, rider.post("/v1/quotes", rider.ride(point)).expect(200)


def test_the_map_counts_idle_drivers_and_each_rider_once(stack):
    town = stack.operator.new_town({"demand": {"window_s": 20}}, radius_m=100, max_radius_m=100)
    stand = shifted(town, -5000)
    for _ in range(3):
        stack.driver(stand)
    set_online(stack.driver(stand), False)
    ask(stack, town, crowd(stack, 2) * 3)
    eventually(lambda: totals(stack, town) == (3, 2))

    cells = demand_map(stack, town)["cells"]
    for point, key in ((stand, "drivers"), (town, "requests")):
        (west, south, east, north), = (cell["bbox"] for cell in cells if cell[key])
        assert west <= point["lon"] <= east and south <= point["lat"] <= north
    assert stack.operator.get("/v1/cities/nowhere/demand").refusal == (404, "not_found")


def test_demand_is_forgotten_after_its_window(stack):
    town = demand_town(stack, window_s=3)
    ask(stack, town, crowd(stack, 1))
    eventually(lambda: totals(stack, town) == (0, 1))
    eventually(lambda: demand_map(stack, town)["cells"] == [])


def test_surge_is_off_unless_a_city_asks_for_it(stack):
    town = demand_town(stack)
    ask(stack, town, crowd(stack, 20))
    await_outlooks(stack, town, 2)
    assert quote(stack, town)[1]["surge"] == 1


def test_surge_rises_by_steps_to_its_cap_nearby_and_a_quote_fixes_it(stack):
    town = demand_town(stack, window_s=20, surge_max=1.5)
    early_rider, early = quote(stack, town)
    riders, seen = crowd(stack, 20), []

    def press_on():
        ask(stack, town, riders[len(seen) % 4::4])
        seen.append(quote(stack, town))
        return seen[-1][1]["surge"] == 1.5

    eventually(press_on, 40)
    surges = sorted({each["surge"] for _, each in seen})
    assert len(surges) > 2 and surges[-1] == 1.5
    late_rider, late = seen[-1]
    assert late["fare"]["amount"] == (early["fare"]["amount"] * 150 + 50) // 100
    assert quote(stack, shifted(town, 6000))[1]["surge"] == 1
    assert early_rider.book(town, quote_id=early["id"])["fare"] == early["fare"]

    path = f"/v1/cities/{city_at(stack.operator, town)}"
    stack.operator.put(path, {"demand": {"surge_max": 1}}).expect(200)
    assert quote(stack, town)[1]["surge"] == 1
    booked = late_rider.book(town, quote_id=late["id"])
    assert (booked["fare"], booked["surge"]) == (late["fare"], 1.5)


def test_idle_drivers_far_from_the_demand_are_sent_towards_it(stack):
    town = demand_town(stack)
    driver, offline = stack.driver(shifted(town, -1500)), stack.driver(shifted(town, -1500))
    set_online(offline, False)
    await_outlooks(stack, town, 2)
    assert "advice" not in driver.report()

    def advice():
        ask(stack, town, crowd(stack, 6))
        await_outlooks(stack, town, 1)
        return driver.report().get("advice")

    goal = eventually(advice)
    assert 0 < distance_m(goal, town) < 150
    assert "advice" not in offline.report()
    driver.report(goal)
    eventually(lambda: not advice())


def test_a_city_can_do_without_advice(stack):
    town = demand_town(stack, advice=False)
    driver = stack.driver(shifted(town, -1500))
    ask(stack, town, crowd(stack, 20))
    await_outlooks(stack, town, 2)
    assert "advice" not in driver.report()
