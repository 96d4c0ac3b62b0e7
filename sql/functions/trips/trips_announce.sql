-- Publishes steps of trips. The code stays here, since it would let its reader take the ride or the food.
CREATE OR REPLACE FUNCTION trips.trips_announce() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM trips.sinks) THEN
        PERFORM flagfall.event_publish('trip.' || step.status, jsonb_build_object('action', action, 'actor', actor) || (
            SELECT trips.trip_json(trip, '{}') FROM trips.trips AS trip WHERE id = step.trip_id))
        FROM steps AS step;
    END IF;
    RETURN NULL;
END
$$;
