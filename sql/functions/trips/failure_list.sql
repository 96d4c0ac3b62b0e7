-- A page of the events that a sink has failed to take, oldest first.
CREATE OR REPLACE FUNCTION trips.failure_list(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    sink uuid := flagfall.as_id(command ->> 'id');
BEGIN
    IF NOT EXISTS (SELECT FROM trips.sinks WHERE id = sink) THEN
        RETURN flagfall.answer('not_found');
    END IF;
    RETURN flagfall.page(command, 'failures', ARRAY(
        SELECT jsonb_build_object('id', id::text, 'event_id', event_id, 'type', type, 'attempts', attempts, 'error', error,
                                  'created_at', flagfall.rfc3339(created_at), 'next_attempt_at', flagfall.rfc3339(due_at))
        FROM trips.deliveries
        WHERE sink_id = sink AND error IS NOT NULL AND id > coalesce((command ->> 'after')::bigint, 0)
        ORDER BY deliveries.id LIMIT (command -> 'limit')::integer + 1), 'id');
END
$$;
