-- What dispatch-svc is told of the drivers whom a round considers. It asks about every candidate of every round, so a
-- driver with no stops costs only three look-ups by key.

-- Returns {plans: {driver: plan}} for those of the given drivers who have a row, with times in seconds from now.
CREATE OR REPLACE FUNCTION trips.itineraries_read(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN flagfall.answer('ok', jsonb_build_object('plans', (
        SELECT coalesce(jsonb_object_agg(driver.id,
            jsonb_build_object('stops_version', stops_version, 'capacity', trips.vehicle_of(driver) -> 'seats',
                               'idle_s', greatest(0, date_part('epoch', now() - idle_since))::integer)
            || CASE WHEN stops = '[]' THEN '{"product": "ride", "stops": []}' ELSE trips.itinerary_json(driver) END
            || CASE WHEN home_until > now() THEN jsonb_build_object('home', home) ELSE '{}' END
            || coalesce((SELECT trips.answers_json(answers) FROM trips.answer_records AS answers
                         WHERE driver_id = driver.id), '{}')
            || coalesce((SELECT booking FROM trips.driver_next_booking(driver.id)), '{}')), '{}')
        FROM trips.drivers AS driver
        WHERE id = ANY (ARRAY(SELECT jsonb_array_elements_text(command -> 'drivers'))))));
END
$$;

-- Returns {booking} for the soonest one that a driver holds in the next six hours, or no row. It returns a table so
-- that PostgreSQL can plan it into the query that calls it.
CREATE OR REPLACE FUNCTION trips.driver_next_booking(driver text) RETURNS TABLE (booking jsonb) LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object('booking', jsonb_build_object(
        'trip_id', id, 'place', ride -> 'pickup', 'in_s', extract(epoch FROM ready_at - now())))
    FROM trips.reservations_of(driver) WHERE ready_at < now() + interval '6 hours'
    ORDER BY ready_at LIMIT 1
$$;
