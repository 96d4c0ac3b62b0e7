-- One of the caller's trips.
CREATE OR REPLACE FUNCTION trips.trip_get(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    trip trips.trips;
BEGIN
    SELECT * INTO trip FROM trips.trips WHERE id = flagfall.as_id(command ->> 'trip_id');
    IF NOT trips.trip_is_for(trip, command -> 'caller') THEN
        RETURN flagfall.answer('not_found');
    END IF;
    RETURN flagfall.answer('ok', trips.trip_json_rated(trip, command -> 'caller'));
END
$$;
