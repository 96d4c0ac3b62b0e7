"""The driver's and the rider's pages, on phones with poor networks and impatient thumbs."""
import datetime
import json
import signal
import time

import pytest

from harness import market
from harness.browser import PHONE
from harness.guide import example
from harness.next_trips import offer_next, propose
from harness.pages import TOWN, on_duty, put_town
from harness.people import shifted
from harness.providers import FakeStripe
from harness.rides import assign, idle_driver, ride_in
from harness.trails import Ride
from harness.waiting import eventually

pytest_plugins = ["harness.pages"]
SETTINGS = {"round_ms": 100, "public_url": "http://127.0.0.1/api/",
            "payment_return_url": "http://127.0.0.1/rider/"}
# The GPS answers only when the test calls findPosition().
SLOW_GPS = "navigator.geolocation.getCurrentPosition = (found) => (window.findPosition = found)"
# Where the Complete button is, if a finger there would press it.
COMPLETE_AT = """
const button = [...document.querySelectorAll("button")].find((b) => b.innerText === "Complete");
const {x, y, width, height} = button.getBoundingClientRect();
return document.elementFromPoint(x + width / 2, y + height / 2) === button && [x, y];
"""
FAST_TIMERS = """for (const name of ["setTimeout", "setInterval"]) {
    const real = window[name];
    window[name] = (action, ms) => real(action, ms / 5);
}"""


@pytest.fixture(scope="module")
def stripe():
    with FakeStripe() as fake:
        SETTINGS.update(fake.settings())
        yield fake
        fake.shutdown()


@pytest.fixture(scope="module")
def module_stack(stripe, module_stack):
    stripe.call_back(module_stack.url())
    return module_stack


@pytest.fixture
def stack(page_stack):
    return page_stack


def await_kept(cab, point):
    """Until the page has stored a fix from there."""
    cab.until(lambda: cab.run("""const place = `"lat":${arguments[0]},"lon":${arguments[1]},`;
        return Object.values(localStorage).join().includes(place)""", point["lat"], point["lon"]))


def close_alarms(stack):
    alarms = stack.operator.get("/v1/alarms").json["alarms"]
    for alarm in alarms:
        stack.operator.post(f"/v1/alarms/{alarm['id']}/close").expect(200)
    return alarms


def test_the_meter_outlasts_a_lost_network_and_a_reopened_page(stack, browser):
    put_town(stack, tariff={"pricing": "metered"})
    rider, driver, trip = ride_in(stack, TOWN, "in_progress")
    corner, end = shifted(TOWN, 45), shifted(TOWN, 45, 45)
    cab = browser.sign_in(driver, PHONE, TOWN)
    cab.until(lambda: cab.run("return links.some((link) => link.sent.length)"))
    cab.fail_calls("/link")
    cab.move_to(corner)
    await_kept(cab, corner)
    cab.leave()

    cab = browser.sign_in(driver, PHONE, end)
    cab.press("Complete")
    await_kept(cab, end)
    assert cab.posted("/complete") == []
    cab.fail_calls(None)
    cab.see("Trip completed")
    meter = rider.get(f"/v1/trips/{trip['id']}/receipt").expect(200)["meter"]
    assert (meter["distance_m"], meter["distance_from"]) == (90, "trail")
    assert not any("fixes" in key for key in cab.run("return Object.keys(localStorage)"))


def test_fixes_that_the_link_refuses_are_sent_again(stack, browser):
    put_town(stack, tariff={"pricing": "metered"})
    rider, driver, trip = ride_in(stack, TOWN, "in_progress")
    corner, end = shifted(TOWN, 45), shifted(TOWN, 45, 45)
    cab = browser.sign_in(driver, PHONE, TOWN)
    cab.see("Drop off")
    with stack.frozen("redis"):
        cab.move_to(corner)
        await_kept(cab, corner)
        cab.until(lambda: any(refusal["status"] == 503 for refusal in cab.run(
            "return links[0].heard.filter((message) => message.code)")))
        cab.see("Reconnecting", "Drop off")
        cab.move_to(end)
        await_kept(cab, end)
    cab.press("Complete")
    cab.see("Trip completed")
    assert rider.get(f"/v1/trips/{trip['id']}/receipt").expect(200)["meter"]["distance_m"] == 90


def test_a_dead_link_is_noticed_and_work_arrives_without_it(stack, browser):
    rider, driver = stack.rider(), stack.driver(TOWN)
    cab = browser.sign_in(driver, PHONE, script=FAST_TIMERS)
    cab.until(lambda: cab.run("return links.some((link) => link.heard.length)"))
    cab.fail_calls("/link")
    cab.run("const now = performance.now.bind(performance); performance.now = () => now() + 15000")
    trip = rider.book(TOWN)
    assign(stack, trip, driver).expect(200)
    cab.see("Reconnecting", "Pick up")
    assert "sync" in cab.run("return links.flatMap((link) => link.sent)")

    cab.fail_calls(None)
    cab.until(lambda: "Reconnecting" not in cab.text)
    cab.fail_calls("/drivers/me$")
    rider.act(trip, "cancel").expect(200)
    cab.until(lambda: "Pick up" not in cab.text)


def test_an_expired_token_signs_the_driver_out(stack, browser):
    token = stack.token("driver", "late", exp=int(time.time()) + 3)
    browser.open(f"{stack.url()}/driver/#token={token}", PHONE).see("Your sign-in has ended")


def test_chromium_opens_the_link_on_the_driver_port_as_the_guide_shows(stack, browser):
    rider, driver = stack.rider(), stack.driver()
    page = browser.open(f"{stack.url()}/healthz")
    page.front.execute_cdp_cmd("Security.setIgnoreCertificateErrors", {"ignore": True})
    page.run(f"const [host, token, fix] = arguments; {example('js')}"
             "link.onopen = () => link.send(fix);"
             "link.onclose = ({code, reason}) => (window.end = [code, reason]);",
             stack.driver_url.removeprefix("https://"), driver.token, json.dumps(TOWN))
    eventually(lambda: driver.id in stack.operator.nearby_ids(TOWN))
    trip = rider.book(TOWN)
    page.until(lambda: page.run("return links[0].heard.pop()?.offers[0]?.trip_id") == trip["id"])
    assert page.run("return [links[0].protocol, links[0].sent.length]") == ["flagfall", 1]

    rider.act(trip, "cancel").expect(200)
    stack.operator.put(f"/v1/suspensions/{driver.id}").expect(200)
    assert page.until(lambda: page.run("return window.end")) == [1008, "suspended"]
    stack.operator.delete(f"/v1/suspensions/{driver.id}")


@pytest.mark.parametrize("went_on, billed_s", [(False, 300), (True, 600)])
def test_the_ride_ends_at_the_first_press_of_complete(stack, browser, went_on, billed_s):
    """The press does not get through, and the page is opened again five minutes later."""
    put_town(stack, tariff={"pricing": "metered"})
    ride = Ride(stack, TOWN, 600)
    ride.send(ride.drive(0, 100) + [ride.fix(at_s, 1000) for at_s in range(110, 600, 10)])
    cab = browser.sign_in(ride.driver, PHONE, shifted(TOWN, 1000))
    cab.fail_calls("/complete")
    cab.press("Complete")
    pressed = cab.until(lambda: cab.posted("/complete"))[0]["dropped_off_at"]
    earlier = datetime.datetime.fromisoformat(pressed) - datetime.timedelta(seconds=300)
    cab.run("""for (const [key, text] of Object.entries(localStorage))
                   localStorage[key] = text.replace(...arguments)""", pressed, earlier.isoformat())
    cab.leave()

    cab = browser.sign_in(ride.driver, PHONE, shifted(TOWN, 1000))
    cab.see("The trip is still open")
    cab.fail_calls(None)
    cab.press("Complete")
    cab.submit("Complete the trip", {"The ride went on": " "} if went_on else {})
    assert billed_s <= ride.await_receipt()["meter"]["duration_s"] < billed_s + 100
    cab.see("Trip completed")
    assert not any("drop-offs" in key for key in cab.run("return Object.keys(localStorage)"))


def test_a_suspended_drivers_meter_runs_on_in_a_reopened_page(stack, browser):
    rider, driver, trip = ride_in(stack, TOWN, "in_progress")
    stack.operator.put(f"/v1/suspensions/{driver.id}").expect(200)
    eventually(lambda: {driver.get(path).status for path in ("/v1/cities", "/v1/trips")} == {403})
    end = shifted(TOWN, 60)
    cab = browser.sign_in(driver, PHONE, end)
    cab.see("suspended you", "Keep this page open")
    path = f"/v1/trips/{trip['id']}/trail"
    cab.until(lambda: str(end["lat"])[:7] in json.dumps(rider.get(path).json["geometry"]))
    stack.operator.delete(f"/v1/suspensions/{driver.id}")
    cab.see("Drop off", "Testville")
    stack.operator.act(trip, "complete").expect(200)


def test_an_operator_says_when_a_forgotten_trip_ended(stack, browser):
    put_town(stack, tariff={"pricing": "metered"})
    ride = Ride(stack, TOWN, 900)
    ride.send([ride.fix(at_s, 0) for at_s in range(0, 900, 10)])
    console = browser.sign_in(stack.operator)
    console.press("Trips", ride.rider.id, "Force an end")
    console.submit("Force an end", {"Minutes since the drop-off": "10"})
    console.see("The meter stopped at the drop-off")
    assert 300 <= ride.await_receipt()["meter"]["duration_s"] < 400


def test_a_long_backlog_is_thinned_and_keeps_its_ends(stack, browser):
    cab = browser.sign_in(stack.driver(), PHONE)
    cab.fail_calls("/link")
    kept = cab.run("""return import("/driver/backlog.js").then(({addFix}) => {
        const [save, saved] = [Storage.prototype.setItem, JSON.stringify];
        [Storage.prototype.setItem, JSON.stringify] = [() => null, (all) => (window.kept = all)];
        for (let at = 0; at <= 10000; at++) addFix({at}, true);
        [Storage.prototype.setItem, JSON.stringify] = [save, saved];
        return kept.map((fix) => fix.at);
    })""")
    assert len(kept) <= 3600 and (kept[0], kept[-1]) == (0, 10000)


@pytest.mark.parametrize("product, riders", [("ride", 1), ("pool", 2)])
def test_a_double_tap_on_start_is_one_step(stack, browser, product, riders):
    driver, trips = stack.driver(TOWN), []
    for _ in range(riders):
        trips.append(driver.take(stack.rider().book(TOWN, product=product)))
    for trip in trips:
        driver.act(trip, "arrive").expect(200)
    cab = browser.sign_in(driver, PHONE, TOWN)
    cab.tap_twice("Start", "Complete")
    cab.until(lambda: not cab.run("return document.querySelector('.resting, [aria-busy]')"))
    assert sorted(driver.trip(trip)["status"] for trip in trips) == [
        *["arrived"] * (riders - 1), "in_progress"]
    assert [body["version"] for body in cab.posted("/start")] == [3]
    for trip in trips:
        stack.operator.act(trip, "cancel").expect(200)


def test_a_second_tap_on_decline_leaves_the_next_offer_alone(stack, browser):
    put_town(stack, mode="grab")
    driver = stack.driver(TOWN)
    trips = [stack.rider().book(TOWN, dropoff=shifted(TOWN, north_m)) for north_m in (300, 1500)]
    cab = browser.sign_in(driver, PHONE)
    cab.see("Decline")
    first = driver.state()["offers"][0]["trip_id"]
    cab.run("""new MutationObserver(() => {
        const card = document.querySelector("[data-kind=offer]");
        if (!card || card.innerText.startsWith(arguments[0]) || window.hasTapped) return;
        window.hasTapped = true;
        setTimeout(() => card.querySelector("button:last-child").click());
    }).observe(document.body, {childList: true, subtree: true})""",
            f"${next(t for t in trips if t['id'] == first)['fare']['amount'] / 100:.2f}")
    cab.press("Decline")
    cab.until(lambda: cab.run("return window.hasTapped"))
    cab.press("Accept")
    cab.see("Pick up")
    assert len(cab.posted("/decline")) == 1
    for trip in trips:
        stack.operator.act(trip, "cancel").expect(200)


def test_a_next_trip_waits_for_the_first_ride_on_every_page(stack, browser):
    _, driver, _ = ride_in(stack, TOWN, "in_progress")
    cab = browser.sign_in(driver, PHONE, shifted(TOWN, 1500))
    cab.see("Drop off")
    before = cab.until(lambda: cab.run(COMPLETE_AT))
    rider = stack.rider()
    trip = rider.book(shifted(TOWN, 2000))
    offer_next(stack, driver, trip)
    cab.see("Next trip", "after you complete this ride")
    assert cab.run(COMPLETE_AT) == before
    cab.press("Accept")
    cab.see("Your next trip")
    assert "Hand back" in cab.buttons and "I have arrived" not in cab.buttons

    page = browser.sign_in(rider, PHONE)
    page.see("finishing another ride nearby", "Car expected at")
    shown = page.text
    propose(stack, {"trip_id": trip["id"], "version": rider.trip(trip)["version"],
                    "arrival_s": 900, "give_up": False})
    page.until(lambda: page.text != shown)
    page.press("Cancel")
    page.see("Cancel this trip?")
    page.press("Close")

    console = browser.sign_in(stack.operator)
    console.press("Trips", rider.id)
    console.see("waits while its driver", "Pickup expected", "a ride to finish close by")
    assert "Mark arrived" not in console.buttons

    cab.press("Complete")
    cab.see("Trip completed", "I have arrived")
    assert cab.text.index("Trip completed") < cab.text.index("Pick up")
    page.see("Your driver is on the way")
    assert "Car expected at" not in page.text
    stack.operator.act(trip, "cancel").expect(200)


def test_a_step_is_judged_by_where_the_car_is_now(stack, browser):
    rider, driver = stack.rider(), stack.driver()
    cab = on_duty(browser, driver, shifted(TOWN, east_m=1500))
    eventually(lambda: stack.operator.nearby_ids(TOWN, radius_m=2000))
    trip = rider.book(TOWN)
    assign(stack, trip, driver).expect(200)
    cab.press("I have arrived")
    cab.see("Your phone puts you 1500 m from the pickup", "ask an operator")
    cab.move_to(TOWN)
    cab.press("I have arrived")
    cab.see("No-show")
    assert "Your phone puts you" not in cab.text and len(cab.posted("/arrive")) == 2
    rider.act(trip, "cancel").expect(200)


def test_a_courier_ends_an_order_that_nobody_takes(stack, browser):
    rider, merchant, courier = stack.rider(), stack.merchant(), idle_driver(stack)
    trip = rider.book(TOWN, product="delivery", order={"merchant_id": merchant.id})
    merchant.confirm(trip)
    eventually(lambda: assign(stack, trip, courier).status == 200)
    for action in "arrive", "start":
        courier.act(trip, action).expect(200)
    cab = browser.sign_in(courier, PHONE, trip["dropoff"])
    cab.press("Undeliverable")
    cab.submit("End the order")
    assert rider.events(trip)[-1]["action"] == "undeliverable"


def test_a_pending_fare_resolves_by_itself_on_every_page(stack, browser):
    """The GPS stops half way, so the receipt has a note."""
    put_town(stack, tariff={"pricing": "metered"})
    ride = Ride(stack, TOWN, 100)
    ride.send(ride.drive(0, 50))
    rider, driver = ride.rider, ride.driver
    no_gps = "navigator.geolocation.watchPosition = () => 0"
    cab, phone = browser.sign_in(driver, PHONE, script=no_gps), browser.sign_in(rider, PHONE)
    console = browser.sign_in(stack.operator)
    console.press("Trips", rider.id)
    phone.see("On your way")
    stack.kill("geo-svc", signal.SIGTERM)
    cab.press("Complete")
    for page in cab, phone, console:
        page.see("The fare is being worked out")
        assert not {"Cash received", "Pay", "Mark paid"} & set(page.buttons)

    stack.up()
    receipt = ride.await_receipt()
    for page, control in (cab, "Cash received"), (phone, "Pay"), (console, "Mark paid"):
        page.see(f"${receipt['total'] / 100:.2f}", receipt["note"], control)


def test_no_payment_is_invited_while_one_is_under_way_or_after_a_refund(stack, browser, stripe):
    rider, driver, trip = ride_in(stack, TOWN, "completed")
    order = market.order(rider, market.new_sale(stack)).expect(201)
    fare, ticket = [rider.post("/v1/payments", {**subject, "provider": "stripe"}).expect(201)
                    for subject in ({"trip_id": trip["id"]}, {"order_id": order["id"]})]
    phone = browser.sign_in(rider, PHONE)
    for way, payment in (["Purchases"], ticket), (["Trips", "Completed"], fare):
        phone.press(*way)
        phone.see("A payment is under way")
        assert "Pay" not in phone.buttons
        assert phone.run("return document.querySelector('.notice a').href") == payment["url"]

    stripe.pay(fare)
    stack.operator.post(f"/v1/payments/{fare['id']}/refund").expect(200)
    phone.see("Refunded. Nothing is owed.")
    assert "Pay" not in phone.buttons
    cab = browser.sign_in(driver, PHONE)
    cab.press("Earnings")
    cab.see(f"Refunded\t-${fare['amount'] / 100:.2f}", "Total\t$0.00")


def test_the_highest_bidder_is_told_that_they_lead(stack, browser):
    rider, lot = stack.rider(), market.new_auction(stack.operator, title="Last lot")
    market.bid(rider, lot, 100).expect(201)
    phone = browser.sign_in(rider, PHONE)
    phone.press("Offers", "Last lot")
    phone.see("You lead")
    assert "Bid" not in phone.buttons

    market.bid(stack.rider(), lot, 200).expect(201)
    phone.press("Bid")
    market.bid(rider, lot, 300).expect(201)
    phone.submit("Place the bid", {"Your bid": "4"})
    phone.see("You lead already", "You lead:", "$3.00")


def test_a_riders_sos_waits_for_no_position_and_is_sent_until_it_is_taken(stack, browser):
    rider, _, trip = ride_in(stack, TOWN, "in_progress")
    phone = browser.sign_in(rider, PHONE, script=SLOW_GPS)
    phone.see("On your way")
    phone.fail_calls("/sos")
    phone.press("SOS")
    phone.submit("Send SOS", {"What is wrong": "Wrong way"})
    phone.see("has not got through yet")
    phone.front.refresh()
    phone.until(lambda: len(phone.posted("/sos")) > 1)
    phone.fail_calls(None)
    phone.see("The dispatcher has been alerted")
    alarm, = close_alarms(stack)
    assert (alarm["trip_id"], alarm["note"]) == (trip["id"], "Wrong way")

    stack.operator.put(f"/v1/suspensions/{rider.id}", {}).expect(200)
    eventually(lambda: rider.get("/v1/cities").status == 403)
    phone.front.refresh()
    phone.see("On your way")
    phone.press("SOS")
    phone.submit("Send SOS")
    phone.see("The dispatcher has been alerted")
    phone.run("findPosition({coords: {latitude: 10.001, longitude: 20.002}})")
    eventually(lambda: stack.operator.get("/v1/alarms").json["alarms"][0]["position"] == {
        "lat": 10.001, "lon": 20.002})
    close_alarms(stack)
    stack.operator.act(trip, "cancel").expect(200)


def test_a_driver_without_a_trip_sends_an_sos_with_their_position(stack, browser):
    cab = on_duty(browser, stack.driver(), TOWN)
    cab.see("Waiting for an offer")
    cab.press("SOS")
    cab.submit("Send SOS")
    cab.see("The dispatcher has been alerted")
    alarm, = close_alarms(stack)
    assert (alarm["trip_id"], alarm["position"], alarm["position_source"]) == (None, TOWN, "sender")
