-- Events on their way to sinks. trips.deliveries has a row for each event and each sink, until the sink takes it.

-- The trigger that publishes the steps of trips. The trip's code is left out, since it would let its reader take the
-- ride or the food.
CREATE OR REPLACE FUNCTION trips.trips_announce() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM trips.sinks) THEN
        PERFORM flagfall.event_publish('trip.' || trips.step_name(action, step.status),
                                       jsonb_build_object('action', action, 'actor', actor) || (
            SELECT trips.trip_json(trip, '{}') FROM trips.trips AS trip WHERE id = step.trip_id))
        FROM steps AS step;
    END IF;
    RETURN NULL;
END
$$;

-- Records the `results` of earlier attempts, and claims for half a minute the events that are due to each sink.
-- `room` says how many, by the sink's id or else by its kind. Alarms go ahead of any backlog.
CREATE OR REPLACE FUNCTION trips.event_deliveries_claim(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    room    jsonb := command -> 'room';
    sink    trips.sinks;
    most    integer;
    claimed jsonb[] := '{}';
BEGIN
    PERFORM flagfall.commit_lazily();
    PERFORM pg_advisory_xact_lock_shared(hashtext('trips.deliveries')); -- see flagfall.events_redact()
    IF command -> 'results' <> '[]' THEN
        PERFORM trips.event_attempts_record(command -> 'results');
    END IF;
    FOR sink IN SELECT * FROM trips.sinks WHERE NOT disabled AND room ? kind LOOP
        most := coalesce(room -> sink.id::text, room -> sink.kind);
        WITH due AS (
            UPDATE trips.deliveries SET due_at = now() + interval '30 s' WHERE id = ANY ((
                ARRAY(SELECT id FROM trips.deliveries WHERE sink_id = sink.id AND due_at <= now() AND type LIKE 'sos.%'
                      ORDER BY due_at, id LIMIT most FOR UPDATE SKIP LOCKED)
                || ARRAY(SELECT id FROM trips.deliveries WHERE sink_id = sink.id AND due_at <= now() AND type NOT LIKE 'sos.%'
                         ORDER BY due_at, id LIMIT most FOR UPDATE SKIP LOCKED))[:most])
            RETURNING id, event_id, subject_id, type, payload)
        SELECT claimed || jsonb_build_object('id', sink.id, 'kind', sink.kind, 'url', sink.url, 'secret', sink.secret,
                                             'deliveries', jsonb_agg(due ORDER BY id))
        INTO claimed FROM due;
    END LOOP;
    RETURN flagfall.answer('ok', to_jsonb(claimed));
END
$$;

-- Records attempts, each {id, error, gone}. An event that was taken is deleted. The rest are put off for longer each
-- time, for about three days in all. A sink whose receiver says that it has gone is disabled.
CREATE OR REPLACE FUNCTION trips.event_attempts_record(results jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    pauses constant interval[] := '{1 s, 5 s, 30 s, 5 min, 30 min, 2 h, 5 h, 10 h, 24 h, 24 h}';
BEGIN
    WITH result AS (
        SELECT * FROM jsonb_to_recordset(results) AS (id bigint, error text, gone boolean)
    ), taken AS (
        DELETE FROM trips.deliveries WHERE id = ANY (ARRAY(SELECT id FROM result WHERE error IS NULL))
    ), failed AS (
        UPDATE trips.deliveries AS delivery
        SET attempts = attempts + 1, error = result.error, due_at = now() + pauses[attempts + 1] * (1 + random() / 4)
        FROM result WHERE delivery.id = result.id AND result.error IS NOT NULL RETURNING sink_id, gone)
    UPDATE trips.sinks SET disabled = true WHERE id IN (SELECT sink_id FROM failed WHERE gone);
END
$$;
