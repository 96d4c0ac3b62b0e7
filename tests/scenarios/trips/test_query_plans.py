"""A plan that PostgreSQL made for a new database still does once trips have piled up."""
import pytest

ADD_TRIPS = """
    INSERT INTO trips.trips (id, status, version, rider_id, driver_id, city, ride, dispatch,
                             created_at, status_since, billing, fare, currency, fare_lines)
    SELECT gen_random_uuid(), %(status)s, 1, gen_random_uuid(), %(driver)s || n, 'new', '{}', '{}',
           now(), now(), '{}', 0, 'USD', '{}'
    FROM generate_series(1, %(count)s) AS n"""


@pytest.mark.parametrize("call, before, others, most_blocks", [
    ("trips.driver_states('{somebody}', 1)", "searching", "completed", 60),
    ("""trips.round_read('{"holder": "test", "limit": 1}')""", "expired", "accepted", 200)],
    ids=["a_drivers_state", "held_trips"])
def test_a_read_passes_over_other_trips(own_stack, call, before, others, most_blocks):
    """With the daemons' planner settings, and in a transaction that is never committed."""
    with own_stack.database() as database, database.cursor() as cursor:
        cursor.execute(ADD_TRIPS, {"status": before, "driver": None, "count": 3000})
        cursor.execute(f"""ANALYZE trips.trips; SET plan_cache_mode = force_generic_plan;
                           SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;
                           SELECT {call}""")
        cursor.execute(ADD_TRIPS, {"status": others, "driver": "driver", "count": 20000})
        cursor.execute(f"EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) SELECT {call}")
        plan = cursor.fetchone()[0][0]["Plan"]
    assert plan["Shared Hit Blocks"] + plan["Shared Read Blocks"] < most_blocks
