-- Refuses a command that was meant for the trip as it was a moment ago. A NULL outcome lets it go on.
-- An operator who takes a driver off without saying whom cannot have meant one who has only just replaced
-- another, unless they made that change themselves.
CREATE OR REPLACE FUNCTION trips.stale_refusal(trip trips.trips, command jsonb)
RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF (command -> 'version')::bigint NOT IN (0, trip.version) THEN
        RETURN flagfall.refuse('trip_changed', format('The trip is at version %s.', trip.version));
    ELSIF command ->> 'action' <> 'unassign' OR command #>> '{caller,role}' <> 'operator' THEN
        RETURN NULL;
    ELSIF command ->> 'driver_id' <> trip.driver_id THEN
        RETURN flagfall.refuse('trip_changed', 'The trip has another driver now.');
    ELSIF command -> 'version' = '0' AND NOT command ? 'driver_id' AND trip.status = 'accepted'
          AND trip.status_since > now() - interval '10 s' AND (
              SELECT count(*) > 1 AND NOT bool_or(version = trip.version AND actor = 'operator'
                                                  AND actor_id = command #>> '{caller,id}')
              FROM trips.events WHERE trip_id = trip.id AND status = 'accepted') THEN
        RETURN flagfall.refuse('trip_changed', 'The trip has just been given another driver. Name them as driver_id.');
    END IF;
    RETURN NULL;
END
$$;
