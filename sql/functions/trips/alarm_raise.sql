-- Raises an alarm on the named trip, or else on the one that the caller has under way, or else on none. The trip is left
-- alone, so the other party sees nothing. A driver who gave the trip up may still be beside its rider, and so may raise
-- one too. A message that is sent again under its key gets its alarm as that now is, and never reopens it.
-- The notes come only with a change that is announced, and have what geo-svc is to be asked.
CREATE OR REPLACE FUNCTION trips.alarm_raise(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    caller jsonb := command -> 'caller';
    first  flagfall.result := trips.key_lookup(command);
    trip   trips.trips;
    alarm  trips.alarms;
BEGIN
    IF first.outcome = 'created' THEN
        SELECT * INTO alarm FROM trips.alarms WHERE id = (first.body ->> 'alarm_id')::uuid;
        RETURN flagfall.answer('created', trips.alarm_json(alarm));
    END IF;
    SELECT * INTO trip FROM trips.trips
    WHERE id = (SELECT flagfall.as_id(coalesce(command ->> 'trip_id', (trips.trip_current(command)).body ->> 'id')));
    IF command ? 'trip_id' AND NOT trips.trip_is_for(trip, caller) AND NOT EXISTS (
        SELECT FROM trips.events WHERE trip_id = trip.id AND caller ->> 'role' = 'driver' AND driver_id = caller ->> 'id')
    THEN
        RETURN flagfall.answer('not_found');
    END IF;
    alarm := trips.alarm_store(command, trip);
    PERFORM trips.key_store(command, flagfall.answer('created', jsonb_build_object('alarm_id', alarm.id)));
    RETURN flagfall.answer('created', trips.alarm_json(alarm), CASE WHEN alarm.unannounced_since IS NULL THEN
        jsonb_build_object('unplaced', array_remove(ARRAY[trips.alarm_unplaced(alarm)], NULL)) END);
END
$$;
