-- Whose fixes, and from when to when, make the trail of one of the caller's trips: from pickup to drop-off.
CREATE OR REPLACE FUNCTION trips.trail_span(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    trip    trips.trips;
    started timestamptz;
BEGIN
    SELECT * INTO trip FROM trips.trips WHERE id = flagfall.as_id(command ->> 'trip_id');
    IF NOT trips.trip_is_for(trip, command -> 'caller') THEN
        RETURN flagfall.answer('not_found');
    END IF;
    SELECT at INTO started FROM trips.events WHERE trip_id = trip.id AND status = 'in_progress';
    IF NOT FOUND THEN
        RETURN flagfall.refuse('wrong_status', 'The trip has not started.');
    END IF;
    -- While it is under way, a phone's clock may be a little ahead.
    RETURN flagfall.answer('ok', jsonb_build_object(
        'driver_id', trip.driver_id, 'from', flagfall.rfc3339(started), 'to', flagfall.rfc3339(
            CASE WHEN trip.status = 'in_progress' THEN now() + interval '10 s' ELSE trip.status_since END)));
END
$$;
