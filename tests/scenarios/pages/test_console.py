"""The console, when operators work at once, make mistakes, or are looking elsewhere."""
import json

import pytest

from harness import market
from harness.browser import PHONE
from harness.pages import TOWN, choose_ride, put_town
from harness.people import TARIFF, box, city_body, shifted
from harness.rides import assign, idle_driver, ride_in, set_online
from harness.waiting import eventually
from harness.zones import put_zone, square

pytest_plugins = ["harness.pages"]
SETTINGS = {"round_ms": 100}
CITY = "/v1/cities/a-town"
# Counts tones and notifications. After hide(), the page is hidden and its timers never fire.
IN_THE_BACKGROUND = """
Object.assign(window, {tones: 0, notices: []});
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (at) { tones++; start.call(this, at); };
window.Notification = class extends EventTarget {
    static permission = "granted";
    constructor(title, {body}) { super(); notices.push(body); }
};
window.hide = () => {
    Object.defineProperty(document, "hidden", {value: true});
    window.setTimeout = window.setInterval = window.requestAnimationFrame = () => 0;
};
"""
# Each booking has just been made under another key.
BOOK_TWICE = """
const realFetch = fetch;
window.fetch = async (path, options) => {
    if (path === "/v1/ride-requests")
        await realFetch(path, {...options, headers: {...options.headers, "Idempotency-Key": "a"}});
    return realFetch(path, options);
};
"""
SOS_PINS_IN_VIEW = """
const map = document.querySelector(".chart").getBoundingClientRect();
return [...document.querySelectorAll(".pin.sos")].map((pin) => pin.getBoundingClientRect())
    .filter(({x, y}) => x > map.left && x < map.right && y > map.top && y < map.bottom).length;
"""


@pytest.fixture
def stack(page_stack):
    return page_stack


def open_trip(stack, browser, rider):
    console = browser.sign_in(stack.operator)
    console.press("Trips", rider.id)
    return console


def drop_file(console, path, outline, use):
    path.write_text(json.dumps(outline))
    console.enter("GeoJSON", str(path))
    console.submit("Go on", {"Add it as": use})


def test_an_sos_is_heard_in_a_hidden_tab_and_shown_on_the_map(stack, browser):
    far = {"lat": 30, "lon": 30}
    stack.operator.put("/v1/cities/b-town", {**city_body(square(far, 5000)), "name": "Farville"})
    rider, _, trip = ride_in(stack, far, "canceled")
    console = browser.sign_in(stack.operator, script=IN_THE_BACKGROUND)
    console.press("Now")
    console.see("Idle cars")
    console.run("hide()")
    alarm = rider.act(trip, "sos", {"position": shifted(far, east_m=3000)}).expect(201)
    console.until(lambda: console.run("return tones > 0 && document.title.startsWith('SOS (1)')"))
    assert rider.id in console.run("return notices[0]")

    console.press("Open the trip")
    console.see("Timeline")
    assert console.run("return document.querySelector('header select').value") == "b-town"
    assert console.run(SOS_PINS_IN_VIEW) == 1
    stack.operator.post(f"/v1/alarms/{alarm['id']}/close").expect(200)
    console.until(lambda: console.run("return document.title") == "Console · Flagfall")
    assert console.run(SOS_PINS_IN_VIEW) == 0
    assert stack.operator.delete("/v1/cities/b-town").status == 204


def test_every_open_alarm_can_be_reached(stack, browser):
    alarms = [stack.driver().post("/v1/sos", {"position": shifted(TOWN, 300 * step)}).expect(201)
              for step in range(6)]
    console = browser.sign_in(stack.operator)
    console.see("6 alarms are open", *(f"From the driver {each['person_id']}" for each in alarms))
    console.until(lambda: console.run(SOS_PINS_IN_VIEW) == 6)
    console.press("Silence")
    console.use(".alarm", alarms[0]["person_id"],
                lambda strip: strip.find_element("css selector", "button:last-child").click())
    console.submit("Close the alarm", {"What was done": "Called"})
    console.see("5 alarms are open")
    assert alarms[0]["person_id"] not in console.text
    for alarm in alarms[1:]:
        stack.operator.post(f"/v1/alarms/{alarm['id']}/close").expect(200)


def test_mark_paid_does_not_land_on_a_row_that_has_just_moved_in(stack, browser):
    sale = market.new_sale(stack, title="Rush")
    meant, other = stack.rider(), stack.rider()
    market.order(meant, sale).expect(201)
    console = browser.sign_in(stack.operator)
    console.press("Market", "Rush")
    console.see("Mark paid")
    console.run("""new MutationObserver((_, observer) => {
        const rows = [...document.querySelectorAll(".list button")];
        if (rows.length < 2) return;
        observer.disconnect();
        setTimeout(() => (window.hasTapped = [rows[0].click()]));
    }).observe(document.body, {childList: true, subtree: true})""")
    market.order(other, sale).expect(201)
    console.until(lambda: console.run("return window.hasTapped"))
    assert console.posted("/v1/payments") == []


def test_a_driver_who_has_just_been_replaced_is_not_taken_off(stack, browser):
    rider, first, trip = ride_in(stack, TOWN, "accepted")
    console = open_trip(stack, browser, rider)
    console.press("Take from the driver")
    first.act(trip, "cancel").expect(200)
    second = idle_driver(stack)
    assign(stack, trip, second).expect(200)
    console.press("Take from the driver")
    console.see("The trip has changed")
    assert console.posted("/unassign")[0]["driver_id"] == first.id
    assert rider.trip(trip)["driver_id"] == second.id
    rider.act(trip, "cancel").expect(200)


def test_an_operator_overrules_a_phone_and_writes_the_fare_off(stack, browser):
    put_town(stack, tariff={"pricing": "metered"})
    driver = stack.driver(shifted(TOWN, east_m=1500))
    rider, _, trip = ride_in(stack, TOWN, "accepted", driver)
    console = open_trip(stack, browser, rider)
    for step, values in [("Mark arrived", {}), ("Start the trip", {}),
                         ("Force an end", {"Bill the quote": " "})]:
        console.press(step)
        console.submit(step, values)
    assert rider.trip(trip)["fare"] == trip["fare"]

    console.press("Write off")
    console.submit("Write it off")
    console.see("Written off. Nothing is owed.")
    console.press(driver.id)
    console.see(f"Written off\t-${trip['fare']['amount'] / 100:.2f}")
    phone = browser.sign_in(rider, PHONE)
    phone.press("Trips", "Completed")
    phone.see("Written off")
    assert "Pay" not in phone.buttons


def test_a_callers_name_is_never_an_account(stack, browser):
    namesake, driver = stack.rider("ann"), idle_driver(stack)
    console = browser.sign_in(stack.operator)
    console.press("Book for a caller")
    choose_ride(console)
    console.enter("Caller", "ann")
    console.submit("Book", {"number": "555 0100"})
    console.see("Passenger\nann", "555 0100")
    assert namesake.get("/v1/trips").json["trips"] == []

    trip, = stack.operator.get("/v1/trips", status="searching").json["trips"]
    assign(stack, trip, driver).expect(200)
    browser.sign_in(driver, PHONE).see("Pick up ann", "555 0100")
    stack.operator.act(trip, "cancel").expect(200)


def test_a_booking_that_has_just_been_made_is_no_failure(stack, browser):
    console = browser.sign_in(stack.operator, script=BOOK_TWICE)
    console.press("Book for a caller")
    choose_ride(console)
    console.submit("Book", {"Caller": "Twice"})
    console.see("That ride is booked already")
    trip, = stack.operator.get("/v1/trips", status="searching").json["trips"]
    stack.operator.act(trip, "cancel").expect(200)


def test_a_booking_is_shown_though_its_form_was_closed_meanwhile(stack, browser):
    console = browser.sign_in(stack.operator)
    console.press("Book for a caller")
    choose_ride(console)
    console.enter("Caller", "Slow")
    with stack.frozen("dispatch-svc"):
        console.press("Book", "Close")
    console.see("Passenger\nSlow")
    trip, = stack.operator.get("/v1/trips", status="searching").json["trips"]
    stack.operator.act(trip, "cancel").expect(200)


def test_two_operators_edit_one_tariff_and_one_zone(stack, browser):
    zone = put_zone(stack, TOWN, "station", "rank")
    console = browser.sign_in(stack.operator)
    console.press("Cities")
    for entry, field, path, change in [("Any car", "Flagfall", CITY, {"tariff": {"base": 300}}),
                                       ("Station", "Pickup surcharge", zone, {"surcharge": 300})]:
        console.press(entry)
        console.enter(field, "9")
        theirs = stack.operator.put(path, change).expect(200)
        console.press("Save")
        console.see("Somebody else has changed this")
        assert stack.operator.get(path).json == theirs
        console.press("Close")
    stack.operator.delete(zone)


def test_a_class_has_the_citys_fees_and_dispatch_keeps_its_other_settings(stack, browser):
    put_town(stack, tariff={"cancellation_fee": 400}, planning_s=0, offer_s=20)
    dispatch = stack.operator.get(CITY).json["dispatch"]
    console = browser.sign_in(stack.operator)
    console.press("Cities", "Add a class's tariff")
    console.submit("Save", {"Class": "Van", "Waiting": "0.50"})
    console.see("Waiting, per minute $0.50 · Cancellation fee $4.00 (the city's)")
    assert stack.operator.get(CITY).json["class_tariffs"] == [
        {"vehicle_class": "van", **TARIFF, "waiting_per_minute": 50}]
    console.press("Dispatch")
    console.submit("Save", {"next trip": "45"})
    assert stack.operator.get(CITY).json["dispatch"] == {**dispatch, "next_trip_s": 45}


def test_a_booking_is_claimed_given_back_reserved_and_freed(stack, browser):
    rider, driver = stack.rider(), stack.driver()
    set_online(driver, False, **{"class": "van", "seats": 6, "description": "<b>Red</b> van"})
    trip = rider.book(TOWN, pickup_at=market.moment(7200))
    cab = browser.sign_in(driver, PHONE)
    cab.press("Bookings", "Show on the map", "Claim")
    cab.see("No booking is open", "Give back")
    page = browser.sign_in(rider, PHONE)
    page.press("Trips", "Scheduled")
    page.see("A driver is reserved for you", "<b>Red</b> van")
    cab.press("Give back")
    cab.submit("Give it back")
    cab.see("You hold no booking")
    page.see("Booked for later")

    console = open_trip(stack, browser, rider)
    console.press("Reserve a driver")
    console.submit("Reserve a driver", {"Driver's id": driver.id})
    console.see("Reserved driver", "<b>Red</b> van", "Driver reserved", "Reservation ended",
                f"for the driver {driver.id}")
    console.press("Free the reserved driver")
    console.submit("Free the reserved driver")
    assert "reserved_driver_id" not in rider.trip(trip)
    rider.act(trip, "cancel").expect(200)


def test_what_is_wrong_with_a_city_or_a_zone_is_said(stack, browser, tmp_path):
    console = browser.sign_in(stack.operator)
    console.press("Cities")
    drop_file(console, tmp_path / "Free.geojson", box(40, 40, 40.1, 40.1), "A new city")
    console.enter("Currency", "USD")
    console.press("Add the city")
    console.see("Give the city a tariff")
    console.press("Close")
    assert stack.operator.get("/v1/cities/free").status == 404

    drop_file(console, tmp_path / "Afar.geojson", box(11, 21, 11.1, 21.1), "A zone")
    console.submit("Save")
    console.see("100% of the zone afar lies outside")
    console.press("Close")

    station = put_zone(stack, TOWN, "station", "rank", flat_fare=900, flat_fare_zone="afar")
    rider, _, trip = ride_in(stack, TOWN, "searching")
    for control, path in ("Remove", f"{CITY}/zones/afar"), ("Remove this city", CITY):
        console.press(control, "Remove it")
        console.see(stack.operator.delete(path).expect(409)["detail"])
        console.press("Close")
    rider.act(trip, "cancel").expect(200)
    for path in station, f"{CITY}/zones/afar":
        stack.operator.delete(path)


def test_suspending_a_mistyped_id_is_no_success(stack, browser):
    console = browser.sign_in(stack.operator)
    console.press("Drivers")
    console.enter("Driver's id", "crarl")
    console.press("Open", "Suspend")
    console.submit("Suspend")
    console.see("Nobody of that id has been seen", "Never seen")
    console.press("Lift the suspension")
    eventually(lambda: stack.operator.get("/v1/suspensions").json["suspensions"] == [])


def test_a_partial_answer_is_shown_as_such(stack, browser):
    rider, _, trip = ride_in(stack, TOWN, "searching")
    console = open_trip(stack, browser, rider)
    stack.redis().flushall()
    console.see("Some cars cannot be read")
    console.press("Assign a driver")
    console.see("Driver. Some cars cannot be read")
    rider.act(trip, "cancel").expect(200)
