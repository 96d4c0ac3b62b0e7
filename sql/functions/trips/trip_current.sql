-- The trip that the caller has under way.
CREATE OR REPLACE FUNCTION trips.trip_current(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    person text := command #>> '{caller,id}';
    trip   trips.trips;
BEGIN
    IF command #>> '{caller,role}' = 'rider' THEN
        SELECT * INTO trip FROM trips.trips WHERE rider_id = person AND trips.is_under_way(status);
    ELSIF command #>> '{caller,role}' = 'driver' THEN
        SELECT * INTO trip FROM trips.trips WHERE driver_id = person AND trips.has_driver(status);
    END IF;
    IF trip.id IS NULL THEN
        RETURN flagfall.refuse('not_found', 'The caller has no trip under way.');
    END IF;
    RETURN flagfall.answer('ok', trips.trip_json(trip));
END
$$;
