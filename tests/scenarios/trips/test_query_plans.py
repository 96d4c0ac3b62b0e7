"""A plan that PostgreSQL made for a new database still does once trips have piled up."""

ADD_TRIPS = """
    INSERT INTO trips.trips (id, status, version, rider_id, driver_id, city, ride, dispatch,
                             created_at, status_since, billing, fare, currency, fare_lines)
    SELECT gen_random_uuid(), %(status)s, 1, gen_random_uuid(), %(driver)s || n, 'new', '{}', '{}',
           now(), now(), '{}', 0, 'USD', '{}'
    FROM generate_series(1, %(count)s) AS n"""


def test_a_drivers_state_is_found_without_reading_other_drivers_trips(own_stack):
    """With the daemons' planner settings, and in a transaction that is never committed."""
    with own_stack.database() as database, database.cursor() as cursor:
        cursor.execute(ADD_TRIPS, {"status": "searching", "driver": None, "count": 3000})
        cursor.execute("""ANALYZE trips.trips; SET plan_cache_mode = force_generic_plan;
                          SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;
                          SELECT trips.driver_states('{somebody}', 1)""")
        cursor.execute(ADD_TRIPS, {"status": "completed", "driver": "driver", "count": 20000})
        cursor.execute("EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON)"
                       " SELECT trips.driver_states('{somebody}', 1)")
        plan = cursor.fetchone()[0][0]["Plan"]
    assert plan["Shared Hit Blocks"] + plan["Shared Read Blocks"] < 60
