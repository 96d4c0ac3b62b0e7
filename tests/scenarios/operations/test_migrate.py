"""`flagfall migrate` brings any database to the build's schema, and daemons start on no other."""
import pytest

from harness.contract import ROOT
from harness.database import Database
from harness.stack import DAEMONS
from harness.waiting import at_once

FUNCTIONS = """SELECT oid::regprocedure::text, oid FROM pg_proc
               WHERE pronamespace::regnamespace::text NOT IN ('pg_catalog', 'information_schema')"""
TRIGGERS = "SELECT oid, tgfoid FROM pg_trigger ORDER BY oid"
DEAD = "CREATE FUNCTION trips.dead(text) RETURNS text IMMUTABLE RETURN $1;"


@pytest.fixture
def database(module_stack):
    """Empty, and at the build's version."""
    made = Database(module_stack, "template0")
    assert made.flagfall("migrate").returncode == 0
    return made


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
    assert "migrations/9999_later.sql" in database.flagfall("migrate").stderr


def forget_an_early_migration(database):
    database.sql("""ALTER TABLE trips.outbox DROP created_at;
                    DELETE FROM flagfall.migrations WHERE name LIKE '%/0004_%'""")


def test_a_missing_earlier_migration_is_applied(database):
    forget_an_early_migration(database)
    assert "run flagfall migrate" in database.refusal_of("trip-svc")
    said = database.flagfall("migrate").stdout.splitlines()
    assert said[:-1] == ["applied migrations/0004_outbox_age.sql"]
    assert database.sql("SELECT created_at FROM trips.outbox") == []


def test_as_many_migrations_under_other_names_are_refused(database):
    forget_an_early_migration(database)
    database.sql("INSERT INTO flagfall.migrations VALUES ('migrations/0004_of_a_fork.sql')")
    assert "upgrade this daemon" in database.refusal_of("trip-svc")
    run = database.flagfall("migrate")
    assert (run.returncode, run.stdout) == (1, "") and "0004_of_a_fork.sql" in run.stderr


def test_dead_functions_are_dropped_and_all_others_stay_in_place(database):
    database.sql("CREATE FUNCTION public.of_the_operator() RETURNS integer RETURN 1")
    functions, triggers = dict(database.sql(FUNCTIONS)), database.sql(TRIGGERS)
    assert {"is_open(text)", "market.ledger_refuse()"} <= functions.keys()
    database.sql(DEAD + """CREATE FUNCTION geo.calls_dead() RETURNS text RETURN trips.dead('');
                 CREATE FUNCTION flagfall.schema_version(integer) RETURNS integer RETURN 1""")
    assert database.flagfall("migrate").stdout.splitlines()[:-1] == [
        "dropped flagfall.schema_version(integer)", "dropped geo.calls_dead()",
        "dropped trips.dead(text)"]
    assert (dict(database.sql(FUNCTIONS)), database.sql(TRIGGERS)) == (functions, triggers)


@pytest.mark.parametrize("earlier", [
    "(jsonb) RETURNS text", "(old_name jsonb) RETURNS flagfall.result",
    "(jsonb DEFAULT NULL) RETURNS flagfall.result", "(jsonb) RETURNS TABLE (a text)"])
def test_a_function_that_cannot_be_replaced_is_made_anew_and_no_other_is(database, earlier):
    before = set(database.sql(FUNCTIONS))
    database.sql(f"""DROP FUNCTION flagfall.schema_version; CREATE FUNCTION
                     flagfall.schema_version{earlier} LANGUAGE plpgsql AS 'BEGIN END'""")
    run = database.flagfall("migrate")
    assert run.returncode == 0, run.stderr
    assert [name for name, _ in set(database.sql(FUNCTIONS)) - before] == [
        "flagfall.schema_version(jsonb)"]
    assert database.sql("""SELECT outcome, has_function_privilege('flagfall_geo',
                           'flagfall.schema_version(jsonb)', 'EXECUTE')
                           FROM flagfall.schema_version('{}')""") == [("ok", True)]


@pytest.mark.parametrize("theirs", [
    DEAD + "CREATE VIEW public.theirs AS SELECT trips.dead('')",
    DEAD + "CREATE INDEX theirs ON trips.trips (trips.dead(city))",
    """DROP FUNCTION flagfall.schema_version;
       CREATE FUNCTION flagfall.schema_version(jsonb) RETURNS text RETURN '';
       CREATE VIEW public.theirs AS SELECT flagfall.schema_version('{}')"""])
def test_an_operators_object_that_needs_an_old_function_is_named_and_kept(database, theirs):
    database.sql(theirs)
    run = database.flagfall("migrate")
    assert (run.returncode, run.stdout) == (1, "")
    assert "theirs depends on function" in run.stderr and "nothing was changed" in run.stderr
    assert database.sql("SELECT count(*) FROM pg_class WHERE relname = 'theirs'") == [(1,)]
