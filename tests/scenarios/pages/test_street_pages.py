"""The pages in a city that has a map: addresses, routes along its streets, and its tiles."""
import pytest
from selenium.webdriver import Keys

from harness.browser import PHONE
from harness.maps import Map
from harness.pages import TOWN
from harness.rides import assign, idle_driver
from harness.trails import Ride

pytest_plugins = ["harness.pages"]
SETTINGS = {"round_ms": 100}
CREDIT = "© OpenStreetMap contributors"
HOSTILE = "<img src=x onerror=window.hit=1> Inn"
HOUSE, INN, MUSEUM = (-20, 100), (620, 100), (300, 820)

# The corners of each line of a kind, in pixels.
LINES = """return [...document.querySelectorAll(`path.${arguments[0]}`)].map((path) =>
    path.getAttribute("d").slice(1).split("L").map((corner) => corner.split(" ").map(Number)))"""
CAR = "return document.querySelector('.pin.car').style.transform"
# Holds back the answers to searches for these words until release() is called.
HOLD_SEARCH = """
const [passOn, held] = [fetch, new Promise((resolve) => (window.release = resolve))];
window.fetch = async (path, options) => {
    const reply = await passOn(path, options);
    if (!path.includes("q=museum")) return reply;
    const body = await reply.json();
    window.isHeld = true;
    await held;
    setTimeout(() => (window.isAnswered = true));
    return Object.assign(reply, {json: async () => body});
};
"""


@pytest.fixture
def stack(page_stack):
    return page_stack


@pytest.fixture
def streets(stack, tmp_path):
    """Three streets make a horseshoe, so the way between its tips is far from straight."""
    town = Map(TOWN)
    town.street((0, 0), (0, 800), name="Larch Street")
    town.street((0, 800), (600, 800), name="Top Road")
    town.street((600, 800), (600, 0), name="Quince Street")
    town.node(HOUSE, addr__housenumber=12, addr__street="Larch Street")
    town.node(INN, tourism="hotel", name=HOSTILE)
    town.node(MUSEUM, tourism="museum", name="Clock Museum")
    town.load(stack, tmp_path)
    yield town
    stack.operator.delete("/v1/maps/a-town")


def box(page, end):
    return page.until(lambda: page.run(f"return document.querySelector('input[name={end}]')"))


def suggestions(page):
    return page.run("""return [...document.querySelectorAll("[role=option]")].map(
        (option) => option.innerText)""")


def await_corners(page, kind, count):
    page.until(lambda: [len(line) for line in page.run(LINES, kind)] == [count])


def calls_to(page, path):
    return [call for call in page.run("return calls") if call["path"].startswith(path)]


def test_two_typed_addresses_show_the_route_on_real_streets_with_its_fare(stack, browser, streets):
    rider = stack.rider()
    page = browser.sign_in(rider, PHONE, script="window.devicePixelRatio = 2")
    box(page, "pickup").send_keys("12 larch st")
    page.use("[role=option]", "12 Larch Street", lambda option: option.click())
    page.keys("inn", Keys.ENTER)

    ends = {"pickup": streets.point(HOUSE), "dropoff": streets.point(INN)}
    quote = rider.post("/v1/quotes", ends).expect(200)
    page.see("Choose a ride", "2.0 km", f"${quote['fare']['amount'] / 100:.2f}", CREDIT)
    assert "estimate" not in page.text
    await_corners(page, "route", 4)
    (house, left, right, inn), = page.run(LINES, "route")
    assert house[0] == left[0] < right[0] == inn[0] and left[1] == right[1] < house[1] == inn[1]

    page.until(lambda: page.run("""return [...document.querySelectorAll(".leaflet-tile")].some(
        (tile) => tile.src.includes("@2x.png") && tile.naturalWidth === 512)"""))
    loaded = page.run("return performance.getEntriesByType('resource').map((each) => each.name)")
    assert all(url.startswith(f"{stack.url()}/") for url in loaded)

    page.press("Taxi")
    page.submit("Book")
    page.see("Looking for a driver", "12 Larch Street", HOSTILE)
    await_corners(page, "route", 4)
    assert page.run("return window.hit") is None
    rider.act(rider.get("/v1/trips/current").expect(200), "cancel").expect(200)


def test_a_rider_is_told_that_the_map_lacks_a_number(stack, browser, streets):
    page = browser.sign_in(stack.rider(), PHONE)
    box(page, "pickup").send_keys("14 larch st")
    warning = "Larch Street (number not found)"
    page.until(lambda: suggestions(page) == [warning])
    page.keys(Keys.ENTER, "inn", Keys.ENTER)
    page.see("Choose a ride")
    assert box(page, "pickup").get_property("value") == warning


def test_a_late_answer_is_dropped_and_either_end_can_be_changed(stack, browser, streets):
    page = browser.sign_in(stack.operator, script=HOLD_SEARCH)
    page.press("Book for a caller")
    pickup, dropoff = box(page, "pickup"), box(page, "dropoff")
    pickup.send_keys("museum")
    page.until(lambda: page.run("return window.isHeld"))
    page.keys(Keys.ESCAPE, "street")
    page.until(lambda: len(suggestions(page)) > 1)
    page.run("release()")
    page.until(lambda: page.run("return window.isAnswered"))
    first, second, *_ = suggestions(page)
    assert "Street" in first and "Street" in second

    page.keys(Keys.ARROW_DOWN)
    highlighted = pickup.get_attribute("aria-activedescendant")
    assert page.front.find_element("id", highlighted).text == second
    page.keys(Keys.ENTER, "clock", Keys.ENTER)
    page.see("Taxi")
    museum = dropoff.get_property("value")
    assert pickup.get_property("value") == second and museum.startswith("Clock Museum")

    pickup.click()
    page.tap_map(30, 30)
    page.until(lambda: pickup.get_property("value") not in (second, "…"))
    before = page.posted("/v1/quotes")[0]
    page.until(lambda: page.posted("/v1/quotes")[-1]["pickup"] != before["pickup"])
    assert page.posted("/v1/quotes")[-1]["dropoff"] == before["dropoff"]
    assert dropoff.get_property("value") == museum


def test_a_driver_and_an_operator_see_the_way_along_the_streets(stack, browser, streets):
    rider, driver = stack.rider(), idle_driver(stack)
    trip = rider.book(streets.point(MUSEUM), dropoff=streets.point(INN))
    assign(stack, trip, driver).expect(200)
    cab = browser.sign_in(driver, PHONE, streets.point((0, 100)))
    cab.see("Top Road", "Quince Street")
    await_corners(cab, "approach", 3)
    await_corners(cab, "route", 3)
    asked = len(calls_to(cab, "/v1/routes"))
    for north_m in 130, 160:
        before = cab.run(CAR)
        cab.move_to(streets.point((0, north_m)))
        cab.until(lambda: cab.run(CAR) != before)
    assert len(calls_to(cab, "/v1/routes")) == asked

    cab.press("Going home")
    cab.tap_map()
    cab.until(lambda: box(cab, "home").get_attribute("value") not in ("", "…"))
    box(cab, "home").send_keys(Keys.CONTROL, "a", Keys.NULL, "inn", Keys.ENTER)
    cab.until(lambda: HOSTILE in box(cab, "home").get_attribute("value"))
    cab.press("Head this way")
    cab.see("Going home until", f"Only trips towards {HOSTILE}")
    assert driver.state()["home"]["lon"] == pytest.approx(streets.point(INN)["lon"], abs=1e-4)
    cab.press("End")
    cab.until(lambda: "Going home" in cab.buttons)
    assert "home" not in driver.state()

    console = browser.sign_in(stack.operator)
    console.see("Map imported", "2 km")
    console.press("Trips", rider.id)
    console.see("Top Road", "Quince Street")
    await_corners(console, "route", 3)
    stack.operator.act(trip, "cancel").expect(200)


def test_a_city_without_a_map_has_estimates_and_is_told_how_to_get_one(stack, browser):
    trip = Ride(stack, TOWN, 2000).complete()
    console = browser.sign_in(stack.operator)
    console.see("flagfall map import a-town FILE", "Median bias")
    bias = stack.operator.get("/v1/quoted-times", city=trip["city"]).json["median_bias"]
    assert f"−{int(0.5 - 100 * bias)}%" in console.text

    console.press("Book for a caller")
    console.tap_map()
    console.tap_map(60, -80)
    console.see("Taxi", "(estimate)")
    await_corners(console, "estimate", 2)
    assert CREDIT not in console.text and not calls_to(console, "/v1/addresses")
    assert console.run("return document.querySelector('.leaflet-tile, [role=combobox]')") is None
