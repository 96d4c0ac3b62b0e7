-- Notes that this copy serves Kafka, if it does, and forgets what has waited a week: events, and
-- Kafka itself once no copy serves it.
CREATE OR REPLACE FUNCTION trips.sinks_tend(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    lost integer;
    seen integer;
BEGIN
    INSERT INTO trips.sinks AS sink (id, kind, events)
    SELECT '00000000-0000-0000-0000-000000000000', 'kafka', '{}' WHERE (command -> 'kafka')::boolean
    ON CONFLICT (id) DO UPDATE SET served_at = now() WHERE sink.served_at < now() - interval '1 hour';
    DELETE FROM trips.sinks WHERE kind = 'kafka' AND served_at < now() - interval '7 days';
    WITH old AS (
        DELETE FROM trips.deliveries WHERE id = ANY (ARRAY(
            SELECT id FROM trips.deliveries WHERE created_at < now() - interval '7 days'
            ORDER BY created_at LIMIT 5000 FOR UPDATE SKIP LOCKED))
        RETURNING sink_id)
    SELECT count(*), count(sinks.id) INTO seen, lost FROM old LEFT JOIN trips.sinks ON id = sink_id;
    RETURN flagfall.answer('ok', jsonb_build_object('lost', lost, 'more', seen = 5000));
END
$$;
