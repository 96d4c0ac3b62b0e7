"""`flagfall check` finds each kind of damage, and `flagfall migrate` guards the schema."""
import contextlib
import subprocess
import uuid

import psycopg2
import pytest

from harness.contract import ROOT
from harness.market import bid, close, new_auction, new_sale, order, pay_by_hand
from harness.rides import ride_in
from harness.stack import BIN, DAEMONS
from harness.waiting import at_once

# For each check: damage that it must name, with {open} a searching trip that has an offer, {busy}
# and {other} accepted ones, {done} a completed one, and {held} an unpaid order.
DAMAGE = [
    ("acknowledged_writes_remain", "DELETE FROM events WHERE trip_id = {done} AND version = 5"),
    ("deadlines_are_kept", "UPDATE trips SET deadline_at = '2000-01-01' WHERE id = {open}"),
    ("deadlines_are_kept", "UPDATE offers SET expires_at = '2000-01-01' WHERE trip_id = {open}"),
    ("history_follows_rules", "DELETE FROM events WHERE trip_id = {done} AND version = 3"),
    ("history_follows_rules", "UPDATE events SET actor = 'rider' WHERE trip_id = {done}"),
    ("history_follows_rules", "UPDATE events SET driver_id = version WHERE trip_id = {done}"),
    ("offers_are_open_to_answer", "UPDATE drivers SET online = false"),
    ("offers_are_open_to_answer", "UPDATE offers SET trip_id = {done} WHERE trip_id = {open}"),
    ("offers_match_history", "UPDATE offers SET status = 'accepted', refusal = ''"),
    ("one_ride_per_rider", "DROP INDEX one_ride_per_rider; UPDATE trips SET rider_id = 'one'"),
    ("vehicles_are_not_overfilled", "DROP INDEX one_ride_per_driver; "
     "UPDATE trips SET driver_id = 'one' WHERE id IN ({busy}, {other})"),
    ("vehicles_are_not_overfilled", "UPDATE trips SET product = 'pool', "
     "ride = jsonb_set(ride, '{{needs,seats}}', '5') WHERE id = {busy}"),
    ("pending_fares_await_their_trails",
     """UPDATE trips SET ride = ride || '{{"fare_pending": true}}' WHERE id = {done}"""),
    ("receipts_add_up", "UPDATE trips SET ride = jsonb_set(ride, '{{fare,amount}}', '1')"),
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


class Database:
    """Another database in the stack's PostgreSQL."""

    def __init__(self, stack, template):
        self.stack, self.name = stack, f"test_{uuid.uuid4().hex}"
        self.server = stack.env["FLAGFALL_DATABASE_URL"].rpartition("/")[0]
        self.url = f"{self.server}/{self.name}"
        self.sql(f"CREATE DATABASE {self.name} TEMPLATE {template}", "template1")

    def sql(self, statement, name=None):
        with contextlib.closing(psycopg2.connect(f"{self.server}/{name or self.name}",
                                                 options="-c search_path=trips")) as connection:
            connection.autocommit = True
            connection.cursor().execute(statement)

    def flagfall(self, command):
        return self.stack.flagfall(command, database_url=self.url)

    def refusal_of(self, daemon):
        run = subprocess.run([BIN / daemon, "--port", str(self.stack.port + 19)], text=True,
                             env=self.stack.environment(database_url=self.url), timeout=60,
                             capture_output=True)
        assert run.returncode == 1
        return run.stderr.splitlines()[-1]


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


def test_migrate_can_be_repeated_in_turn_and_at_once(module_stack):
    database = Database(module_stack, "template0")
    runs = at_once([lambda: database.flagfall("migrate")] * 3) + [database.flagfall("migrate")]
    assert [run.returncode for run in runs] == [0] * 4
    applied = sorted(run.stdout.count("applied ") for run in runs)
    assert applied == [0, 0, 0, len(list(ROOT.glob("sql/migrations/*.sql")))]
    assert database.flagfall("check").returncode == 0


def test_a_migration_that_fails_changes_nothing(module_stack):
    database = Database(module_stack, "template0")
    database.sql("CREATE SCHEMA trips")
    run = database.flagfall("migrate")
    assert run.returncode == 1 and "nothing was changed" in run.stderr
    database.sql("DROP SCHEMA trips")
    assert "applied migrations/0001" in database.flagfall("migrate").stdout


@pytest.mark.parametrize("daemon", DAEMONS)
def test_a_wrong_schema_stops_a_daemon_and_names_the_remedy(module_stack, daemon):
    database = Database(module_stack, "template0")
    assert "run flagfall migrate" in database.refusal_of(daemon)

    assert database.flagfall("migrate").returncode == 0
    database.sql("UPDATE flagfall.functions SET digest = 'older'")
    assert "run flagfall migrate" in database.refusal_of(daemon)

    database.sql("INSERT INTO flagfall.migrations VALUES ('migrations/9999_later.sql')")
    assert "upgrade this daemon" in database.refusal_of(daemon)
    assert "knows only" in database.flagfall("migrate").stderr
