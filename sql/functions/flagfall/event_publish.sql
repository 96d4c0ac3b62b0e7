-- Puts an event before every sink that wants it. `data` is its subject as it now is, with an id and a version.
CREATE OR REPLACE FUNCTION flagfall.event_publish(type text, data jsonb)
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    subject text := split_part(type, '.', 1);
    name    text := concat_ws('_', subject, data ->> 'id', data ->> 'version');
    payload text := jsonb_build_object('id', name, 'type', type, 'timestamp', flagfall.rfc3339(now()), 'data', data);
BEGIN
    INSERT INTO trips.deliveries (sink_id, event_id, subject_id, type, payload)
    SELECT id, name, (data ->> 'id')::uuid, type, payload
    FROM trips.sinks WHERE events = '{}' OR subject = ANY (events);
END
$$;
