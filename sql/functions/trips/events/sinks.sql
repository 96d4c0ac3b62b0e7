-- Sinks: the webhooks, and Kafka, that receive events.

-- Adds a webhook. This is the only time that its secret is shown.
CREATE OR REPLACE FUNCTION trips.webhook_create(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    first flagfall.result := trips.key_lookup(command);
    reply jsonb := trips.double_tap_reply(command);
    sink  trips.sinks;
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    ELSIF EXISTS (SELECT FROM trips.sinks WHERE id = (reply ->> 'id')::uuid) THEN
        RETURN trips.key_store(command, flagfall.answer('created', reply));
    END IF;
    PERFORM pg_advisory_xact_lock(hashtext('trips.sinks'));
    IF (SELECT count(*) >= 20 FROM trips.sinks WHERE kind = 'webhook') THEN
        RETURN flagfall.refuse('limit_reached', 'There may be 20 webhooks.');
    END IF;
    INSERT INTO trips.sinks (id, kind, url, secret, events)
    VALUES (flagfall.new_id(), 'webhook', command ->> 'url',
            'whsec_' || encode(sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())
                                      || uuid_send(gen_random_uuid())), 'base64'),
            ARRAY(SELECT jsonb_array_elements_text(command -> 'events')))
    RETURNING * INTO sink;
    RETURN trips.key_store(command, flagfall.answer('created',
                                                    trips.sink_json(sink) || jsonb_build_object('secret', sink.secret)));
END
$$;

-- Returns every sink.
CREATE OR REPLACE FUNCTION trips.sink_list(jsonb) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.answer('ok', jsonb_build_object('webhooks', ARRAY(
        SELECT trips.sink_json(sink) FROM trips.sinks AS sink ORDER BY id)))
$$;

-- Returns a sink as the API shows it. Its backlog is counted up to 100,000.
CREATE OR REPLACE FUNCTION trips.sink_json(sink trips.sinks) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
        'id', sink.id, 'kind', sink.kind, 'url', sink.url, 'events', sink.events, 'disabled', sink.disabled,
        'created_at', flagfall.rfc3339(sink.created_at),
        'backlog', (SELECT count(*) FROM (SELECT FROM trips.deliveries WHERE sink_id = sink.id AND due_at IS NOT NULL
                                          LIMIT 100000) AS few))
$$;

-- Removes a sink. The events that awaited it are never sent, and trips.sinks_prune() counts them as lost.
CREATE OR REPLACE FUNCTION trips.sink_delete(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM trips.sinks WHERE id = flagfall.as_id(command ->> 'id');
    RETURN flagfall.answer(CASE WHEN FOUND THEN 'ok' ELSE 'not_found' END);
END
$$;

-- Returns a page of the events that a sink has failed to take, oldest first.
CREATE OR REPLACE FUNCTION trips.sink_failure_list(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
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

-- Makes a sink's failed events due now, or only the one of `event_id`: up to 50,000 of those that are not due
-- already. It also enables a sink that was disabled.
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

-- Notes that this copy serves Kafka, if it does, and removes Kafka as a sink once no copy has for a week. Then it
-- deletes, and counts as lost, the events that will never be delivered: those of a sink that is gone, and those that
-- have waited a week.
CREATE OR REPLACE FUNCTION trips.sinks_prune(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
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
        || ARRAY(SELECT id FROM trips.deliveries WHERE sink_id = (SELECT trips.sink_deleted_with_backlog())
                 ORDER BY due_at LIMIT 5000 FOR UPDATE SKIP LOCKED));
    GET DIAGNOSTICS lost = ROW_COUNT;
    INSERT INTO trips.losses AS loss SELECT 'events', '', lost WHERE lost > 0
    ON CONFLICT (kind, source) DO UPDATE SET count = loss.count + lost, last_at = now();
    RETURN flagfall.answer('ok', jsonb_build_object('lost', lost, 'more', lost > 0));
END
$$;

-- Returns a sink that was deleted while events awaited it, or NULL. It steps through the index one sink at a time, so
-- a long backlog costs nothing.
CREATE OR REPLACE FUNCTION trips.sink_deleted_with_backlog() RETURNS uuid LANGUAGE sql STABLE AS $$
    WITH RECURSIVE awaited (id) AS (
        (SELECT sink_id FROM trips.deliveries ORDER BY sink_id LIMIT 1)
        UNION ALL
        SELECT (SELECT sink_id FROM trips.deliveries WHERE sink_id > awaited.id ORDER BY sink_id LIMIT 1)
        FROM awaited WHERE id IS NOT NULL)
    SELECT id FROM awaited WHERE id IS NOT NULL AND NOT EXISTS (SELECT FROM trips.sinks WHERE sinks.id = awaited.id) LIMIT 1
$$;

-- Returns how far back a sink's backlog goes: when its oldest failed event, or else its next, was made. NULL if it
-- has none.
CREATE OR REPLACE FUNCTION trips.sink_waiting_since(sink uuid) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT least(
        (SELECT created_at FROM trips.deliveries WHERE sink_id = sink AND error IS NOT NULL ORDER BY id LIMIT 1),
        (SELECT created_at FROM trips.deliveries WHERE sink_id = sink ORDER BY due_at, id LIMIT 1))
$$;
