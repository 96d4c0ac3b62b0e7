-- Has a sink's failures, or the one of `event_id`, tried again now: up to 50,000 of those that are
-- not due already. A sink that was disabled is so no longer.
CREATE OR REPLACE FUNCTION trips.sink_redeliver(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    first  flagfall.result := trips.key_lookup(command);
    sink   uuid := flagfall.as_id(command ->> 'id');
    queued integer;
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    END IF;
    UPDATE trips.sinks SET disabled = false WHERE id = sink;
    IF NOT FOUND THEN
        RETURN flagfall.answer('not_found');
    END IF;
    UPDATE trips.deliveries SET due_at = now(), attempts = 0 WHERE id = ANY (ARRAY(
        SELECT id FROM trips.deliveries
        WHERE sink_id = sink AND error IS NOT NULL AND (due_at <= now()) IS NOT TRUE
          AND event_id = coalesce(command ->> 'event_id', event_id)
        LIMIT 50000 FOR UPDATE SKIP LOCKED));
    GET DIAGNOSTICS queued = ROW_COUNT;
    RETURN trips.key_store(command, flagfall.answer('ok', jsonb_build_object('queued', queued)));
END
$$;
