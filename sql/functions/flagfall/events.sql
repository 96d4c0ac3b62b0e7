-- Publishing events to webhooks and Kafka. The tables are trip-svc's, so these functions run with their owner's
-- rights, for any daemon.

-- Says whether anybody receives events. If nobody does, callers need not build them.
CREATE OR REPLACE FUNCTION flagfall.has_sinks()
RETURNS boolean LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN EXISTS (SELECT FROM trips.sinks);
END
$$;

-- Queues an event for every sink that wants it. `data` is its subject as that now is, with an id and a version.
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

-- For erasure: cuts the undelivered events of these subjects down to a version and a status.
CREATE OR REPLACE FUNCTION flagfall.events_redact(subjects uuid[])
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF EXISTS (SELECT FROM trips.deliveries WHERE subject_id = ANY (subjects)) THEN
        -- Claims lock the same rows in another order.
        PERFORM pg_advisory_xact_lock(hashtext('trips.deliveries'));
        UPDATE trips.deliveries SET payload = (
            SELECT event || jsonb_build_object('data', jsonb_build_object(
                'id', subject_id, 'version', event #> '{data,version}', 'status', event #> '{data,status}', 'erased', true))
            FROM CAST(payload AS jsonb) AS event)
        WHERE subject_id = ANY (subjects);
    END IF;
END
$$;

-- Records how many location fixes one `run` of geo-svc has failed to give Kafka so far. Repeating a call does no
-- harm.
CREATE OR REPLACE FUNCTION flagfall.fixes_lost(command jsonb)
RETURNS flagfall.result LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    INSERT INTO trips.losses AS loss VALUES ('fixes', command ->> 'run', (command -> 'count')::bigint)
    ON CONFLICT (kind, source) DO UPDATE SET count = excluded.count, last_at = now() WHERE excluded.count > loss.count;
    RETURN flagfall.answer('ok');
END
$$;
