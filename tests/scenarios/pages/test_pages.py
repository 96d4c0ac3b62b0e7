"""The console, the rider's page and the driver's page, in Chromium."""
import datetime
import json
import re

import pytest
from selenium.webdriver import ActionChains, Keys

from harness import market
from harness.browser import PHONE, READY
from harness.client import CONNECTIONS
from harness.pages import BORDER, TOWN, choose_ride, on_duty, put_town
from harness.people import TARIFF, box, city_body
from harness.rides import assign, idle_driver, ride_in
from harness.stack import DAEMONS
from harness.waiting import eventually

pytest_plugins = ["harness.pages"]
SETTINGS = {"round_ms": 100}
HOSTILE = "<img src=x onerror=window.hit=1>\"'"
# The booking is made, but the page hears nothing for longer than it is willing to wait.
LOSE_A_BOOKINGS_REPLY = """
const [realFetch, realNow] = [fetch, performance.now.bind(performance)];
window.fetch = async (path, options) => {
    const reply = await realFetch(path, options);
    if (path !== "/v1/ride-requests") return reply;
    window.fetch = realFetch;
    performance.now = () => realNow() + 60000;
    throw new TypeError("lost");
};
"""


@pytest.fixture
def stack(page_stack):
    return page_stack


def audited(stack):
    entries = stack.operator.get("/v1/audit", operator_id=stack.operator.id).expect(200)["entries"]
    return [(entry["method"], entry["path"], entry["status"]) for entry in entries]


def test_one_ride_across_the_three_pages_and_a_restart(stack, browser):
    rider, driver = stack.rider("ann"), stack.driver(name="bob")
    console, phone = browser.sign_in(stack.operator), browser.sign_in(rider, PHONE)
    cab = on_duty(browser, driver)

    choose_ride(phone)
    phone.submit("Book", {"Note": "Blue door", "PIN": Keys.SPACE})
    cab.press("Accept")
    phone.see("Your driver is on the way")
    phone.until(lambda: phone.run("return document.querySelector('.pin.car')"))
    console.press("Trips", "ann")
    console.see("Accepted", "The soonest car", "Blue door")

    for daemon in DAEMONS:
        stack.kill(daemon)
    cab.press("I have arrived")
    for page in (phone, cab, console):
        page.see("Reconnecting")
    stack.up()

    phone.see("Your driver is here")
    trip = rider.get("/v1/trips/current").expect(200)
    phone.see(trip["code"])
    cab.press("Start")
    cab.submit("Start", {"Code": trip["code"]})
    console.see("In progress")
    cab.move_to(trip["dropoff"])
    cab.press("Complete", "5 of 5")
    phone.press("Pay")
    choices = "return [...document.querySelectorAll('dialog option')].map((each) => each.text)"
    assert phone.until(lambda: phone.run(choices)) == ["Cash"]
    phone.submit("Go on")
    cab.press("Cash received")
    cab.see("Paid.")
    fare = f"${trip['fare']['amount'] / 100:.2f}"
    phone.press("4 of 5")
    phone.see("You have arrived", fare, "Paid.", "You gave your driver 4 of 5")
    console.see("Completed", "Receipt", fare)
    cab.press("Earnings")
    cab.see("1 completed", fare)

    assert [event["status"] for event in rider.events(trip)] == [
        "searching", "accepted", "arrived", "in_progress", "completed"]
    for page, person in ((phone, rider), (cab, driver), (console, stack.operator)):
        page.until(lambda: "Reconnecting" not in page.text)
        addresses = page.run("return [location.href, ...performance.getEntriesByType('resource')"
                             ".map((each) => each.name)]")
        assert all(each.startswith(stack.url()) and person.token not in each for each in addresses)
        assert not any(person.token in log.read_text() for log in stack.state.glob("*.log"))


def test_a_rider_weighs_bids(stack, browser):
    """The offer finds the driver on another tab, with a clock that is an hour fast."""
    put_town(stack, mode="bid")
    rider, driver = stack.rider(), stack.driver()
    cab, phone = on_duty(browser, driver), browser.sign_in(rider, PHONE)
    cab.run("const right = Date.now; Date.now = () => right() + 3600000")
    cab.press("Earnings")
    choose_ride(phone)
    phone.submit("Book", {"Your price": "7"})
    cab.until(lambda: re.search(r"\n0:(0[1-9]|1\d)\nPickup", cab.text))
    cab.press("Counter")
    cab.submit("Bid", {"Fare": "8.25"})
    phone.see("$8.25")
    phone.press("Take")
    cab.see("Pick up", "$8.25")
    phone.press("Cancel")
    phone.submit("Cancel the trip")
    phone.see("The trip was canceled")
    cab.see("Waiting for an offer")


def test_a_booking_is_made_once_and_at_the_fare_shown(stack, browser):
    rider = stack.rider()
    phone = browser.sign_in(rider, PHONE)
    choose_ride(phone)
    dearer = {**city_body(BORDER), "tariff": {**TARIFF, "minimum": 9900}}
    stack.operator.put("/v1/cities/a-town", dearer).expect(200)
    day = datetime.date.today() + datetime.timedelta(days=2)
    phone.until(lambda: phone.run("return document.querySelector('dialog')"))
    phone.run("document.querySelector('[name=pickup_at]').value = arguments[0]",
              f"{day}T08:30")
    phone.press("Book")
    phone.see("The fare is now $99.00")
    assert rider.get("/v1/trips").json["trips"] == []

    phone.run(LOSE_A_BOOKINGS_REPLY)
    phone.press("Book")
    phone.see("No answer came")
    phone.submit("Book")
    phone.see("Booked for later", "8:30")
    trip, = rider.get("/v1/trips").json["trips"]
    assert trip["fare"]["amount"] == 9900
    rider.act(trip, "cancel").expect(200)


def test_an_operator_books_assigns_ends_and_suspends(stack, browser):
    driver = stack.driver(name="carl")
    driver.report(TOWN)
    console = browser.sign_in(stack.operator)
    console.press("Book for a caller")
    choose_ride(console)
    console.submit("Book", {"Caller": "555 0100"})
    console.press("Assign a driver")
    console.submit("Assign a driver", {"Driver": "carl"})
    trip = eventually(lambda: driver.state()["trips"])[0]
    for action in ("arrive", "start"):
        driver.act(trip, action).expect(200)
    console.press("Force an end")
    console.submit("Force an end", {"Reason": "His phone died"})
    console.see("Completed", "His phone died")
    console.press("carl", "Suspend")
    console.submit("Suspend")
    console.see("Suspended")
    console.press("Audit")
    console.see("PUT /v1/suspensions/carl")

    eventually(lambda: audited(stack)[:4] == [
        ("PUT", "/v1/suspensions/carl", 200), ("POST", f"/v1/trips/{trip['id']}/complete", 200),
        ("POST", f"/v1/trips/{trip['id']}/assign", 200), ("POST", "/v1/ride-requests", 201)])
    stack.operator.delete("/v1/suspensions/carl")


def test_an_operator_adds_a_zone_and_a_city_and_edits_a_tariff(stack, browser, tmp_path):
    files = {"Station.geojson": json.dumps(box(9.999, 19.999, 10.001, 20.001)),
             "Far Town.geojson": "\ufeff" + json.dumps(box(40, 40, 40.1, 40.1)), "bad.json": "{"}
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-16" if "Station" in name else "utf-8")
    console = browser.sign_in(stack.operator)
    console.press("Cities", "Any car")
    console.enter("Per km", "1.750")
    console.press("Save")
    console.see("which has 2 decimals")
    console.submit("Save", {"Per km": "1.75"})
    assert stack.operator.get("/v1/cities/a-town").json["tariff"]["per_km"] == 175

    console.enter("GeoJSON", str(tmp_path / "bad.json"))
    console.see("bad.json is not GeoJSON")
    console.enter("GeoJSON", str(tmp_path / "Station.geojson"))
    console.submit("Go on")
    console.submit("Save", {"Kind": "Rank"})
    assert stack.operator.get("/v1/places", **TOWN).json["zones"] == ["station"]
    driver = stack.driver()
    cab = browser.sign_in(driver, PHONE)
    cab.move_to(TOWN)
    cab.press("Go online")
    cab.see("Number 1 of 1")

    console.enter("GeoJSON", str(tmp_path / "Far Town.geojson"))
    console.submit("Go on", {"Add it as": "A new city"})
    console.submit("Add the city",
                   {"Currency": "jpy", "Flagfall": "500", "Time zone": "Asia/Tokyo"})
    city = stack.operator.get("/v1/cities/far-town").expect(200)
    assert (city["name"], city["currency"], city["tariff"]["base"]) == ("Far Town", "JPY", 500)
    for path in ("far-town", "a-town/zones/station"):
        assert stack.operator.delete(f"/v1/cities/{path}").status < 300


def test_a_sale_and_an_auction(stack, browser):
    rider = stack.rider("dora")
    console, phone = browser.sign_in(stack.operator), browser.sign_in(rider, PHONE)
    console.press("Market", "Start a sale")
    console.submit("Start the sale", {"Title": "Shuttle", "Stock": "3", "Price": "4.50"})
    phone.press("Offers", "Buy")
    phone.submit("Order")
    console.see("2 of 3", "dora")
    console.press("Mark paid")
    phone.see("Paid", "Booking")

    console.press("Market", "Start an auction")
    console.submit("Start the auction", {"Title": "Midnight", "Opening": "10", "Increment": "1"})
    phone.press("Offers", "Midnight", "Bid")
    phone.submit("Place the bid")
    lot = rider.get("/v1/auctions").json["auctions"][0]
    stack.rider().post(f"/v1/auctions/{lot['id']}/bids", {"amount": 1200}).expect(201)
    phone.see("$12.00", "You have been outbid")
    phone.press("Bid")
    phone.submit("Place the bid")
    console.see("$13.00")
    console.press("Close it now")
    console.submit("Close it now")
    phone.see("You have won")


def test_hostile_text_stays_text(stack, browser):
    def shows(page, *tags):
        page.see(*(HOSTILE + tag for tag in tags))
        assert page.run("return [window.hit, document.querySelector('img')]") == [None, None]

    operator = stack.operator
    put_town(stack, HOSTILE + "city")
    zone = {"name": HOSTILE + "zone", "kind": "rank", "boundary": BORDER, "surcharge": 100}
    operator.put("/v1/cities/a-town/zones/z", zone).expect(201)
    closes_at = (datetime.datetime.now().astimezone() + datetime.timedelta(hours=1)).isoformat()
    operator.post("/v1/auctions", {"title": HOSTILE + "lot", "opening_price": 1, "increment": 1,
                                   "currency": "USD", "closes_at": closes_at}).expect(201)
    rider, driver = stack.rider(HOSTILE + "rider"), idle_driver(stack, HOSTILE + "driver")
    driver.put("/v1/drivers/me", {"online": True, "vehicle": {"description": HOSTILE + "car"}})
    trip = rider.book(TOWN, note=HOSTILE + "note")
    assign(stack, trip, driver, reason=HOSTILE + "why").expect(200)
    alarm = rider.act(trip, "sos", {"note": HOSTILE + "sos"}).expect(201)

    shows(browser.sign_in(driver, PHONE), "rider", "note", "car")
    phone = browser.sign_in(rider, PHONE)
    shows(phone, "car", "note")
    phone.press("Offers")
    shows(phone, "lot")
    console = browser.sign_in(operator)
    shows(console, "city", "sos", "zone")
    console.run("document.querySelector('.leaflet-interactive')"
                ".dispatchEvent(new MouseEvent('mouseover', {bubbles: true}))")
    tooltip = console.run("return document.querySelector('.leaflet-tooltip').innerText")
    assert tooltip == zone["name"]
    console.press("Open the trip")
    shows(console, "rider", "driver", "car", "note", "why")
    console.press("driver", "Suspend")
    console.submit("Suspend")
    console.see("Suspended")

    operator.post(f"/v1/alarms/{alarm['id']}/close", {"resolution": "A test"}).expect(200)
    operator.act(trip, "cancel").expect(200)
    operator.delete("/v1/cities/a-town/zones/z")


def test_a_ride_is_booked_with_the_keyboard_alone(stack, browser):
    def tab_to(words):
        focus = "return document.activeElement.ariaLabel || document.activeElement.innerText"
        page.until(lambda: page.run(focus).startswith(words) or page.keys(Keys.TAB))

    rider = stack.rider()
    page = browser.sign_in(rider)
    tab_to("Map's centre")
    page.keys(Keys.ENTER)
    tab_to("Map.")
    page.keys(Keys.ARROW_UP)
    page.until(lambda: not page.run("return document.querySelector('.leaflet-pan-anim')"))
    tab_to("Map's centre")
    page.keys(Keys.ENTER)
    tab_to("Taxi")
    page.keys(Keys.ENTER)
    tab_to("Book")
    page.keys(Keys.ENTER)
    page.see("Looking for a driver")
    trip = rider.get("/v1/trips/current").expect(200)
    assert trip["dropoff"]["lat"] > trip["pickup"]["lat"]
    rider.act(trip, "cancel").expect(200)


def test_a_stuck_trip_is_listed(stack, browser):
    rider, _, trip = ride_in(stack, TOWN, "accepted")
    console = browser.sign_in(stack.operator)
    console.see("Stuck trips\n\nNone.")
    stack.sql("UPDATE trips.trips SET status_since = now() - interval '1 hour' WHERE id = %s",
              trip["id"])
    console.press("Now")
    console.see(rider.id)
    rider.act(trip, "cancel").expect(200)


def test_signing_in(stack, browser):
    link = stack.flagfall("token", "--role", "rider", "--sub", "eve", "--link").stdout.strip()
    page = browser.open(link)
    page.see("eve", "Where from?")
    assert page.front.current_url == f"{stack.url()}/rider/"
    page.press("Sign out")
    page.see("You are not signed in")
    browser.open(link.replace("/rider/", "/console/")).see("This page is for the operator role")
    expired = stack.token("rider", "eve", exp=1)
    browser.open(f"{stack.url()}/rider/#token={expired}").see("has ended")


def test_the_reference_is_a_click_away(stack, browser):
    console = browser.sign_in(stack.operator)
    address = console.until(lambda: console.run("return document.querySelector('header a')?.href"))
    page = browser.open(address)
    page.press("/v1/ride-requests", "/v1/trips/{trip_id}/stream")
    page.see("quote_id", "event: position")


def test_the_policy_admits_only_the_operators_tile_host(stack):
    def served(path):
        connection = CONNECTIONS["http"](stack.url().removeprefix("http://"))
        connection.request("GET", path)
        reply = connection.getresponse()
        return reply.headers["Content-Security-Policy"], reply.read()

    policy = served("/console/")[0]
    assert "default-src 'none'" in policy and "http" not in policy and "unsafe" not in policy
    tiles = "http://127.0.0.1:1/{z}/{x}/{y}.png"
    stack.settings["tile_url"] = tiles
    stack.up()
    del stack.settings["tile_url"]
    assert "img-src 'self' data: http://127.0.0.1:1;" in served("/console/")[0]
    assert json.loads(served("/map.json")[1])["tiles"] == tiles


def test_a_driver_is_told_of_a_suspension_and_works_on_after_it(stack, browser):
    rider, driver = stack.rider(), stack.driver()
    cab = on_duty(browser, driver)
    stack.operator.put(f"/v1/suspensions/{driver.id}", {})
    cab.until(lambda: "suspended you" in cab.text and "You are online" not in cab.text)
    stack.operator.delete(f"/v1/suspensions/{driver.id}")
    trip = rider.book(TOWN)
    eventually(lambda: driver.put("/v1/drivers/me", {"online": True}).status == 200)
    assign(stack, trip, driver).expect(200)
    cab.see("Pick up")
    rider.act(trip, "cancel").expect(200)


def test_a_busy_auction_neither_hides_being_outbid_nor_swallows_a_press(stack, browser):
    rider, rival = stack.rider(), stack.rider()
    lot = market.new_auction(stack.operator, title="Busy lot", reserve=1000)
    phone = browser.sign_in(rider, PHONE)
    phone.press("Offers", "Busy lot")
    market.bid(rider, lot, 100).expect(201)
    for dollars in 2, 3:
        market.bid(rival, lot, 100 * dollars).expect(201)
        phone.see(f"${dollars}.00", "You have been outbid")

    phone.run("""const parse = JSON.parse;
                 JSON.parse = (text) => (window.heard = parse(text))""")
    phone.use(READY, "Bid", lambda bid: ActionChains(phone.front).click_and_hold(bid).perform())
    market.bid(rival, lot, 400).expect(201)
    phone.until(lambda: phone.run("return window.heard?.price") == 400)
    ActionChains(phone.front).release().perform()
    phone.submit("Place the bid", {"Your bid": "5"})
    phone.until(lambda: "$5.00" in phone.text and "outbid" not in phone.text)


def test_a_rider_reaches_an_old_voucher(stack, browser):
    rider = stack.rider()
    sale = market.new_sale(stack, stock=31, per_buyer_limit=31, price=0, voucher_amount=300)
    oldest, *_ = [market.order(rider, sale).expect(201) for _ in range(31)]
    stack.operator.patch(f"/v1/sales/{sale['id']}", {"closes_at": market.moment(0)}).expect(200)
    phone = browser.sign_in(rider, PHONE)
    phone.press("Purchases", "Older")
    phone.see(oldest["passes"][0]["code"])


def test_a_payer_comes_back_to_the_receipt_and_an_operator_marks_it_paid(stack, browser):
    rider, _, trip = ride_in(stack, TOWN, "completed")
    payment = rider.post("/v1/payments", {"trip_id": trip["id"]}).expect(201)
    phone = browser.sign_in(rider, PHONE)
    phone.see("Where from?")
    phone.front.get(f"{stack.url()}/rider/?payment_id={payment['id']}")
    phone.see("You have arrived", "Total")
    console = browser.sign_in(stack.operator)
    console.press("Trips", rider.id, "Mark paid")
    for page in console, phone:
        page.see("Paid.")
