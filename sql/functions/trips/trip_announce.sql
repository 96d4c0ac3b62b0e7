-- Publishes a step of a trip. The code stays here, since it would let its reader take the ride or the food.
CREATE OR REPLACE FUNCTION trips.trip_announce() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM trips.sinks) THEN
        PERFORM flagfall.event_publish('trip.' || NEW.status, trips.trip_json(trip, '{}')
                                       || jsonb_build_object('action', NEW.action, 'actor', NEW.actor))
        FROM trips.trips AS trip WHERE id = NEW.trip_id;
    END IF;
    RETURN NULL;
END
$$;
