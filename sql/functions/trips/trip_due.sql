-- For market-svc: what is owed for one of the caller's trips, as {trip}. Empty if there is no such trip.
CREATE OR REPLACE FUNCTION trips.trip_due(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    trip trips.trips;
BEGIN
    SELECT * INTO trip FROM trips.trips WHERE id = flagfall.as_id(command ->> 'trip_id');
    IF NOT trips.trip_is_for(trip, command -> 'caller') THEN
        RETURN flagfall.answer('ok');
    END IF;
    RETURN flagfall.answer('ok', jsonb_build_object('trip', trips.due_json(trip)));
END
$$;
