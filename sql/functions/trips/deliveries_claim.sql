-- Settles `results`, and claims for half a minute what is due to each sink: as many as `room` has
-- for its id, or else for its kind. Alarms go ahead of any backlog.
CREATE OR REPLACE FUNCTION trips.deliveries_claim(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    room    jsonb := command -> 'room';
    sink    trips.sinks;
    most    integer;
    claimed jsonb[] := '{}';
BEGIN
    PERFORM flagfall.commit_lazily();
    PERFORM pg_advisory_xact_lock_shared(hashtext('trips.deliveries')); -- see flagfall.events_redact()
    IF command -> 'results' <> '[]' THEN
        PERFORM trips.deliveries_settle(command -> 'results');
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
