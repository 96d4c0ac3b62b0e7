-- The span of the trail of one of the caller's trips.
CREATE OR REPLACE FUNCTION trips.trail_find(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    trip trips.trips;
    span jsonb;
BEGIN
    SELECT * INTO trip FROM trips.trips WHERE id = flagfall.as_id(command ->> 'trip_id');
    IF NOT trips.trip_is_for(trip, command -> 'caller') THEN
        RETURN flagfall.answer('not_found');
    END IF;
    span := trips.trail_span(trip);
    RETURN CASE WHEN span IS NULL THEN flagfall.refuse('wrong_status', 'The trip has not started.')
                ELSE flagfall.answer('ok', span) END;
END
$$;
