-- Raises an alarm, or adds to the caller's open one. The trip is left alone, so the other party sees nothing.
-- A driver who gave the trip up may still be beside its rider, and so may raise one too.
CREATE OR REPLACE FUNCTION trips.alarm_raise(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    caller jsonb := command -> 'caller';
    trip   trips.trips;
    alarm  trips.alarms;
BEGIN
    SELECT * INTO trip FROM trips.trips WHERE id = flagfall.as_id(command ->> 'trip_id');
    IF NOT trips.trip_is_for(trip, caller) AND NOT EXISTS (
        SELECT FROM trips.events WHERE trip_id = trip.id AND caller ->> 'role' = 'driver' AND driver_id = caller ->> 'id')
    THEN
        RETURN flagfall.answer('not_found');
    END IF;
    INSERT INTO trips.alarms AS old (id, trip_id, raised_by, person_id, position, note)
    VALUES (flagfall.new_id(), trip.id, caller ->> 'role', caller ->> 'id', command -> 'position', command ->> 'note')
    ON CONFLICT (trip_id, raised_by, person_id) WHERE closed_at IS NULL DO UPDATE
    SET position = coalesce(excluded.position, old.position), note = coalesce(excluded.note, old.note),
        version = old.version + 1
    RETURNING * INTO alarm;
    RETURN flagfall.answer('created', trips.alarm_json(alarm));
END
$$;
