-- Publishes an SOS alarm: raised, added to, or closed. trips.alarms_tend() releases a change that was held back.
CREATE OR REPLACE FUNCTION trips.alarm_announce() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NEW.unannounced_since IS NULL
       AND (TG_OP = 'INSERT' OR NEW.version > OLD.version OR OLD.unannounced_since IS NOT NULL)
    THEN
        PERFORM flagfall.event_publish(
            CASE WHEN TG_OP = 'INSERT' THEN 'sos.raised' WHEN NEW.closed_at IS NULL THEN 'sos.updated' ELSE 'sos.closed' END,
            trips.alarm_json(NEW));
    END IF;
    RETURN NULL;
END
$$;
