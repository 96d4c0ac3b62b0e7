"""Fare bids: the rider names a price, drivers answer, and the rider takes one."""
import pytest

from harness.locks import holding_driver, holding_trip, in_order
from harness.people import shifted
from harness.rides import assign, idle_driver, match_of, receipt_of, set_online
from harness.waiting import eventually
from harness.zones import put_zone


@pytest.fixture
def bazaar(stack):
    return stack.operator.new_town(mode="bid")


def bid(driver, trip, amount=None):
    offer = driver.await_offer(trip)
    if amount is None:
        return driver.answer(offer).expect(202)
    return driver.answer(offer, "counter", body={"amount": amount}).expect(202)


def take(rider, chosen, **options):
    return rider.post(f"/v1/bids/{chosen['id']}/accept", **options)


def bids_on(person, trip):
    return person.get(f"/v1/trips/{trip['id']}/bids")


def await_bids(stream, *amounts):
    stream.until(lambda event: event.name == "bids" and amounts == tuple(
        each["fare"]["amount"] for each in event.data["bids"]))


def test_a_rider_watches_the_bids_and_takes_one_whose_amount_is_the_fare(stack, bazaar):
    rider, (dear, cheap, fickle) = stack.rider(), [stack.driver(bazaar) for _ in range(3)]
    trip = rider.book(bazaar, price=1200)
    with rider.stream(f"/v1/trips/{trip['id']}/stream") as stream:
        chosen, other = bid(dear, trip, 1500), bid(cheap, trip)
        withdrawn = bid(fickle, trip, 1300)
        await_bids(stream, 1200, 1300, 1500)
        fickle.answer(withdrawn, "decline").expect(200)
        await_bids(stream, 1200, 1500)
        taken = take(rider, chosen, key="deal").expect(200)
        assert stream.until(lambda event: event.name == "status").data["action"] == "take"
    assert (taken["driver_id"], taken["fare"]["amount"]) == (dear.id, 1500)
    assert take(rider, chosen, key="deal").expect(200) == taken
    assert take(rider, other).refusal == (409, "offer_taken")
    eventually(lambda: cheap.report()["offers"] == [])
    for action in ("arrive", "start", "complete"):
        dear.step(trip, action).expect(200)
    assert receipt_of(rider, trip) == {"agreed_fare": 1500}


def test_prices_and_bids_keep_within_the_citys_bounds_and_a_driver_bids_once(stack, bazaar):
    rider, driver = stack.rider(), stack.driver(bazaar)
    quote = rider.post("/v1/quotes", rider.ride(bazaar)).expect(200)
    least, most = -(-quote["fare"]["amount"] * 70 // 100), 2 * quote["fare"]["amount"]
    bounds = f"from {least} to {most}"
    for price in (least - 1, most + 1):
        assert bounds in rider.post("/v1/ride-requests", rider.ride(bazaar, price=price)).text
    trip = rider.book(bazaar, price=least, quote_id=quote["id"])
    offer = driver.await_offer(trip)
    assert offer["bidding"] == {"price": least, "min": least, "max": most}
    for amount in (least - 1, most + 1):
        assert bounds in driver.answer(offer, "counter", body={"amount": amount}).text
    bid(driver, trip, most)
    assert driver.answer(offer).refusal == (409, "offer_answered")


def test_the_retry_of_a_bid_gets_its_first_answer_after_another_has_won(stack, bazaar):
    rider, (winner, loser, silent) = stack.rider(), [stack.driver(bazaar) for _ in range(3)]
    trip = rider.book(bazaar)
    offer, unanswered = loser.await_offer(trip), silent.await_offer(trip)
    first = loser.answer(offer, key="bid").expect(202)
    take(rider, bid(winner, trip)).expect(200)
    eventually(lambda: stack.redis().exists(f"trip:taken:{unanswered['id']}"))
    assert loser.answer(offer, key="bid").expect(202) == first
    assert loser.answer(offer).refusal == (409, "offer_taken")


def test_a_fixed_fare_cannot_be_named_or_countered(stack, town):
    rider, driver = stack.rider(), stack.driver(town)
    assert "bidding" in rider.post("/v1/ride-requests", rider.ride(town, price=900)).text
    offer = driver.await_offer(rider.book(town))
    assert driver.answer(offer, "counter", body={"amount": 900}).refusal == (
        409, "illegal_transition")
    take(rider, offer).expect(404)


def test_a_bid_is_for_its_rider_alone_and_has_no_plate(stack, bazaar):
    rider, driver = stack.rider(), stack.driver()
    set_online(driver, plate="AB 123")
    driver.report(bazaar)
    trip = rider.book(bazaar)
    take(rider, driver.await_offer(trip)).expect(404)
    made = bid(driver, trip)
    assert bids_on(rider, trip).expect(200)["bids"] == [made] and "plate" not in made["vehicle"]
    for stranger in (stack.rider(), stack.rider(driver.id)):
        assert bids_on(stranger, trip).status == take(stranger, made).status == 404
    assert bids_on(driver, trip).status == take(driver, made).status == 403
    assert take(rider, made).expect(200)["vehicle"]["plate"] == "AB 123"


def test_a_bid_runs_out(stack):
    town = stack.operator.new_town(mode="bid", bid_s=1)
    rider, driver = stack.rider(), stack.driver(town)
    trip = rider.book(town)
    made = bid(driver, trip)
    eventually(lambda: bids_on(rider, trip).json["bids"] == [])
    assert take(rider, made).refusal == (409, "offer_expired")
    assert rider.trip(trip)["status"] == "searching"


def test_a_driver_taken_by_two_riders_at_once_goes_to_one(stack, bazaar):
    first, second, driver = stack.rider(), stack.rider(), stack.driver(bazaar)
    trips = first.book(bazaar), second.book(bazaar)
    one, other = (bid(driver, trip) for trip in trips)
    won, lost = in_order(holding_driver(stack, driver),
                         lambda: take(second, other), lambda: take(first, one))
    assert (won.expect(200)["driver_id"], lost.refusal) == (driver.id, (409, "driver_busy"))
    assert first.trip(trips[0])["status"] == "searching"
    assert bids_on(first, trips[0]).expect(200)["bids"] == []


def test_a_rider_who_takes_two_bids_at_once_pays_the_one_that_won(stack, bazaar):
    rider, drivers = stack.rider(), (stack.driver(bazaar), stack.driver(bazaar))
    trip = rider.book(bazaar)
    one, other = bid(drivers[0], trip, 1400), bid(drivers[1], trip, 1300)
    won, lost = in_order(holding_trip(stack, trip),
                         lambda: take(rider, one), lambda: take(rider, other))
    assert (won.status, lost.refusal) == (200, (409, "offer_taken"))
    assert rider.trip(trip)["fare"]["amount"] == 1400


def test_a_trip_that_is_handed_back_returns_to_the_riders_price(stack, bazaar):
    rider, driver = stack.rider(), stack.driver(bazaar)
    trip = rider.book(bazaar, price=1200)
    take(rider, bid(driver, trip, 1500)).expect(200)
    driver.act(trip, "cancel").expect(200)
    assert assign(stack, trip, idle_driver(stack)).expect(200)["fare"]["amount"] == 1200


def test_a_ranks_queue_is_honoured_in_a_city_that_takes_bids(stack, bazaar):
    put_zone(stack, bazaar)
    head = stack.driver(shifted(bazaar, 400))
    eventually(lambda: head.report().get("queues"))
    trip = head.take(stack.rider().book(bazaar))
    assert "bidding" not in trip and match_of(stack, trip)["reason"] == "queue"
