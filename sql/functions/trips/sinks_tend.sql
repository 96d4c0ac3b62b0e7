-- Notes that this copy serves Kafka, if it does, and forgets Kafka once no copy has for a week. Then it deletes, and counts
-- as lost, the events that will never be delivered: those of a sink that is gone, and those that have waited a week.
CREATE OR REPLACE FUNCTION trips.sinks_tend(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    lost integer;
BEGIN
    INSERT INTO trips.sinks AS sink (id, kind, events)
    SELECT '00000000-0000-0000-0000-000000000000', 'kafka', '{}' WHERE (command -> 'kafka')::boolean AND NOT EXISTS (
        SELECT FROM trips.sinks WHERE kind = 'kafka' AND served_at > now() - interval '1 hour')
    ON CONFLICT (id) DO UPDATE SET served_at = now();
    DELETE FROM trips.sinks WHERE kind = 'kafka' AND served_at < now() - interval '7 days';

    DELETE FROM trips.deliveries WHERE id = ANY (
        ARRAY(SELECT id FROM trips.deliveries WHERE created_at < now() - interval '7 days'
              ORDER BY created_at LIMIT 5000 FOR UPDATE SKIP LOCKED)
        || ARRAY(SELECT id FROM trips.deliveries WHERE sink_id = (SELECT trips.sink_gone())
                 ORDER BY due_at LIMIT 5000 FOR UPDATE SKIP LOCKED));
    GET DIAGNOSTICS lost = ROW_COUNT;
    INSERT INTO trips.losses AS loss SELECT 'events', '', lost WHERE lost > 0
    ON CONFLICT (kind, source) DO UPDATE SET count = loss.count + lost, last_at = now();
    RETURN flagfall.answer('ok', jsonb_build_object('lost', lost, 'more', lost > 0));
END
$$;
