"""A daemon's role may write to a table only in the ways that its SQL functions do."""
import re

import psycopg2
import pytest
from suite.daemons import TABLE

OWNERS = [row for row in TABLE if row.schema]
ROLES = {row.schema: row.role for row in OWNERS}


@pytest.mark.parametrize("owner", OWNERS, ids=lambda row: row.schema)
def test_the_rights_of_sql_grants_are_just_those_that_the_functions_use(stack, owner):
    bodies = stack.sql("""SELECT prosrc FROM pg_proc WHERE NOT prosecdef
                          AND pronamespace::regnamespace::text IN ('flagfall', %s)""", owner.schema)
    code = re.sub("--.*", "", "\n;".join(body for body, in bodies))
    tables = stack.sql("""
        SELECT format('%%s.%%s', relnamespace::regnamespace, relname),
               has_table_privilege(role, oid, 'INSERT'),
               has_any_column_privilege(role, oid, 'UPDATE'),
               has_table_privilege(role, oid, 'DELETE'), has_table_privilege(role, oid, 'TRUNCATE')
        FROM pg_class, CAST(%s AS name) AS role
        WHERE relnamespace = %s::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition""",
                       owner.role, owner.schema)
    assert tables
    for table, *rights in tables:
        name = re.escape(table) + r"\b"
        # Locking a row takes the right to update it.
        uses = (rf"INSERT INTO {name}",
                rf"UPDATE {name}|INSERT INTO {name}[^;]*DO UPDATE|FROM {name}[^;]*FOR UPDATE",
                rf"DELETE FROM {name}", rf"TRUNCATE {name}")
        assert rights == [bool(re.search(use, code)) for use in uses], table


@pytest.mark.parametrize("statement", [
    "UPDATE trips.events SET status = status", "DELETE FROM trips.events",
    "UPDATE trips.ratings SET stars = 5", "DELETE FROM trips.trips", "DELETE FROM trips.audit",
    "UPDATE trips.idempotency_keys SET outcome = 'ok'", "UPDATE market.bids SET amount = 1",
    "DELETE FROM market.bids", "UPDATE market.ledger SET amount = 1", "DELETE FROM market.payments",
    "DELETE FROM market.erasures_done", "UPDATE geo.trails SET driver_id = ''"])
def test_a_record_cannot_be_rewritten_by_its_own_daemon(stack, statement):
    role = ROLES[re.search(r"(\w+)\.", statement)[1]]
    with pytest.raises(psycopg2.errors.InsufficientPrivilege):
        stack.sql(f"SET ROLE {role}; {statement} WHERE false")
