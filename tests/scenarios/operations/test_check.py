"""`flagfall check` finds each kind of damage."""
import pytest

from harness.contract import ROOT
from harness.database import Database
from harness.market import bid, close, moment, new_auction, new_sale, order, pay_by_hand
from harness.next_trips import NextTrip
from harness.rides import ride_in
from harness.stack import DAEMONS

# For each check: damage that it must name, with {open} a searching trip that has an offer, {busy}
# and {other} accepted ones, {done} a completed one, {booked} and {later} bookings that one driver
# holds, {ahead} a ride whose driver has a next trip, and {held} an unpaid order.
DAMAGE = [
    ("acknowledged_writes_remain", "DELETE FROM events WHERE trip_id = {done} AND version = 5"),
    ("deadlines_are_kept", "UPDATE trips SET deadline_at = '2000-01-01' WHERE id = {open}"),
    ("deadlines_are_kept", "UPDATE offers SET expires_at = '2000-01-01' WHERE trip_id = {open}"),
    ("history_follows_rules", "DELETE FROM events WHERE trip_id = {done} AND version = 3"),
    ("history_follows_rules", "UPDATE events SET actor = 'rider' WHERE trip_id = {done}"),
    ("history_follows_rules", "UPDATE events SET driver_id = version WHERE trip_id = {done}"),
    ("next_trips_follow_their_rides", "UPDATE trips SET follows_id = NULL"),
    ("next_trips_follow_their_rides", "UPDATE trips SET follows_id = {other} WHERE id = {busy}"),
    ("offers_are_open_to_answer", "UPDATE drivers SET online = false"),
    ("offers_are_open_to_answer", "UPDATE offers SET stops_version = 0, driver_id = "
     "(SELECT driver_id FROM trips WHERE id = {busy}) WHERE trip_id = {open}"),
    ("offers_are_open_to_answer", "UPDATE offers SET trip_id = {done} WHERE trip_id = {open}"),
    ("offers_match_history", "UPDATE offers SET status = 'accepted', refusal = ''"),
    ("one_ride_per_rider", "DROP INDEX one_ride_per_rider; UPDATE trips SET rider_id = 'one'"),
    ("vehicles_are_not_overfilled", "DROP INDEX one_ride_per_driver; "
     "UPDATE trips SET driver_id = 'one' WHERE id IN ({busy}, {other})"),
    ("vehicles_are_not_overfilled", "UPDATE trips SET status = 'arrived' WHERE id = {ahead}"),
    ("vehicles_are_not_overfilled", "UPDATE drivers SET stops = (stops - 0) || (stops -> 0) "
     "WHERE jsonb_array_length(stops) = 3"),
    ("vehicles_are_not_overfilled", "UPDATE trips SET product = 'pool', "
     "ride = jsonb_set(ride, '{{needs,seats}}', '5') WHERE id = {busy}"),
    ("pending_fares_await_their_trails",
     """UPDATE trips SET ride = ride || '{{"fare_pending": true}}' WHERE id = {done}"""),
    ("receipts_add_up", "UPDATE trips SET fare = 1 WHERE id = {done}"),
    ("receipts_add_up", "UPDATE trips SET fare = 1 WHERE id = {open}"),
    ("receipts_add_up", "DELETE FROM receipts"),
    ("receipts_add_up", "UPDATE receipt_lines SET kind = 'toll'"),
    ("receipts_add_up", "UPDATE receipt_lines SET amount = amount + 1"),
    ("reservations_can_be_kept",
     "UPDATE trips SET ready_at = now() WHERE id IN ({booked}, {later})"),
    ("reservations_can_be_kept", "UPDATE events SET driver_id = 'other' WHERE action = 'reserve'"),
    ("stops_match_trips", "UPDATE drivers SET stops = stops - 0"),
    ("trips_match_history", "UPDATE trips SET status = 'canceled' WHERE id = {done}"),
    ("trips_match_history", "UPDATE trips SET driver_id = 'another' WHERE id = {busy}"),
    ("acknowledged_orders_remain", "DELETE FROM market.orders WHERE id = {held}"),
    ("acknowledged_orders_remain", "DELETE FROM market.bids WHERE number = 1"),
    ("auctions_have_one_winner", "UPDATE market.auctions SET winner_id = 'another'"),
    ("auctions_have_one_winner", "DELETE FROM market.orders WHERE auction_id IS NOT NULL"),
    ("bids_rise_until_the_close", "UPDATE market.bids SET amount = 109 WHERE number = 2"),
    ("bids_rise_until_the_close", "UPDATE market.bids SET at = 'infinity' WHERE number = 2"),
    ("market_deadlines_are_kept", "UPDATE market.orders SET deadline_at = NULL WHERE id = {held}"),
    ("market_deadlines_are_kept",
     "UPDATE market.auctions SET status = 'open', closes_at = '2000-01-01'"),
    ("money_adds_up", "UPDATE market.payments SET status = 'refunded'"),
    ("money_adds_up", "UPDATE market.orders SET status = 'paid' WHERE id = {held}"),
    ("stock_matches_orders", "UPDATE market.ticket_types SET taken = taken + 1"),
]


@pytest.fixture(scope="module")
def trips(module_stack):
    """Made by the daemons, which are then stopped so that the database can be copied."""
    stack = module_stack
    town = stack.operator.new_town(offer_s=600, search_s=3600)
    made = {name: ride_in(stack, town, "accepted")[2] for name in ("busy", "other")}
    _, driver, made["done"] = ride_in(stack, town, "in_progress")
    driver.act(made["done"], "complete", key="key").expect(200)
    for name, in_s in (("booked", 7200), ("later", 14400)):
        made[name] = stack.rider().book(town, pickup_at=moment(in_s))
        driver.act(made[name], "claim").expect(200)
    made["ahead"] = NextTrip(stack, town).accept().first
    made["open"] = stack.rider().book(town)
    stack.driver(town).await_offer(made["open"])
    sale, auction = new_sale(stack), new_auction(stack.operator)
    made["held"] = order(stack.rider(), sale, key="key").expect(201)
    pay_by_hand(stack, order(stack.rider(), sale).expect(201))
    for amount in (100, 110):
        bid(stack.rider(), auction, amount, key="key").expect(201)
    close(stack, auction)
    for daemon in DAEMONS:
        stack.kill(daemon)
    return {name: f"'{trip['id']}'" for name, trip in made.items()}


def title(check):
    return (ROOT / f"sql/checks/{check}.sql").read_text().splitlines()[0].removeprefix("-- ")


def test_every_check_has_its_damage_here():
    assert {name for name, _ in DAMAGE} == {path.stem for path in ROOT.glob("sql/checks/*.sql")}


def test_a_sound_database_passes_every_check(module_stack, trips):
    run = module_stack.flagfall("check")
    assert run.returncode == 0
    assert all(f"ok     {title(name)}\n" in run.stdout for name, _ in DAMAGE)


@pytest.mark.parametrize("check, damage", DAMAGE, ids=[name for name, _ in DAMAGE])
def test_damage_is_named(module_stack, trips, check, damage):
    database = Database(module_stack, "postgres")
    database.sql(damage.format(**trips))
    run = database.flagfall("check")
    assert run.returncode == 1
    assert f"BROKEN {title(check)}\n       " in run.stdout


def test_a_check_that_cannot_run_is_no_pass(module_stack):
    run = Database(module_stack, "template0").flagfall("check")
    assert run.returncode == 1
    assert "ERROR " in run.stdout and "ok  " not in run.stdout
