-- Publishes an SOS alarm: raised, added to, or closed.
CREATE OR REPLACE FUNCTION trips.alarm_announce() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM flagfall.event_publish(
        CASE WHEN TG_OP = 'INSERT' THEN 'sos.raised' WHEN NEW.closed_at IS NULL THEN 'sos.updated' ELSE 'sos.closed' END,
        trips.alarm_json(NEW));
    RETURN NULL;
END
$$;
