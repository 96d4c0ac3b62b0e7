-- The trip that the caller has under way: a rider's ride or else newest order, or that of a driver's next stop.
CREATE OR REPLACE FUNCTION trips.trip_current(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    person text := command #>> '{caller,id}';
    trip   trips.trips;
BEGIN
    IF command #>> '{caller,role}' = 'rider' THEN
        SELECT * INTO trip FROM trips.trips WHERE rider_id = person AND trips.is_open(status)
            AND (status <> 'scheduled' OR product = 'delivery')
        ORDER BY product = 'delivery', id DESC LIMIT 1;
    ELSIF command #>> '{caller,role}' = 'driver' THEN
        SELECT * INTO trip FROM trips.trips
        WHERE id = (SELECT (stops #>> '{0,trip_id}')::uuid FROM trips.drivers WHERE id = person);
    END IF;
    IF trip.id IS NULL THEN
        RETURN flagfall.refuse('not_found', 'The caller has no trip under way.');
    END IF;
    RETURN flagfall.answer('ok', trips.trip_json_rated(trip, command -> 'caller'));
END
$$;
