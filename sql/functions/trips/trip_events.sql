-- A trip's history after a version. Only operators see who acted, the reasons that they gave and why
-- a driver was chosen, and a driver is not told of other drivers. The notes are for the trip's stream.
-- A merchant follows the car only until it has collected, as it goes on to other people's doors.
CREATE OR REPLACE FUNCTION trips.trip_events(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    caller jsonb := command -> 'caller';
    trip   trips.trips;
BEGIN
    SELECT * INTO trip FROM trips.trips WHERE id = flagfall.as_id(command ->> 'trip_id');
    IF NOT trips.trip_is_for(trip, caller) THEN
        RETURN flagfall.answer('not_found');
    END IF;
    RETURN flagfall.answer('ok', jsonb_build_object('events', ARRAY(
        SELECT jsonb_strip_nulls(jsonb_build_object(
            'version', version, 'status', status, 'at', flagfall.rfc3339(at), 'action', action, 'actor', actor,
            'driver_id', CASE WHEN caller ->> 'role' <> 'driver' OR driver_id = caller ->> 'id' THEN driver_id END,
            'match', CASE WHEN caller ->> 'role' = 'operator' THEN match END,
            'actor_id', CASE WHEN caller ->> 'role' = 'operator' THEN actor_id END,
            'reason', CASE WHEN caller ->> 'role' = 'operator' THEN reason END))
        FROM trips.events WHERE trip_id = trip.id AND version > coalesce((command -> 'after')::integer, 0)
        ORDER BY version)),
        jsonb_build_object('version', trip.version, 'over', NOT trips.is_open(trip.status),
                           'bids', CASE WHEN trip.status = 'searching' AND trip.ride ? 'bidding' THEN trips.bids_open(trip) END,
                           'car', CASE WHEN caller ->> 'role' = 'merchant' AND trip.status = 'in_progress' THEN NULL
                                       WHEN trips.has_driver(trip.status) THEN trip.driver_id END));
END
$$;
