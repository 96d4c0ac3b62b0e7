-- Records that geo-svc answered: {epoch, whole, wanted}. If any shard of its Redis has begun a new epoch, every
-- driver goes into the outbox again. So do the `wanted`, whose reports are waiting for their states.
-- Returns what geo-svc is to be told next, and has notes while there is a reason to poll again soon.
CREATE OR REPLACE FUNCTION trips.epoch_note(answer jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    watch   trips.geo_watch;
    known   text[];
    heard   text[] := string_to_array(answer ->> 'epoch', ' ');
    whole   boolean := answer -> 'whole' IS DISTINCT FROM 'false';
    is_new  boolean;
    is_busy boolean;
BEGIN
    PERFORM flagfall.commit_lazily();
    SELECT * INTO watch FROM trips.geo_watch FOR UPDATE;
    known := string_to_array(watch.epoch, ' ');
    is_new := NOT heard <@ known;
    is_busy := is_new OR watch.resending_through IS NOT NULL;
    IF is_new THEN
        watch.first_version := nextval('trips.state_versions');
        watch.resending_through := trips.outbox_refill();
    END IF;
    IF is_busy AND NOT EXISTS (SELECT FROM trips.outbox
                               WHERE can_wait IN (false, true) AND id <= watch.resending_through) THEN
        watch.resending_through := NULL;
    END IF;

    IF jsonb_array_length(answer -> 'wanted') > 0 THEN
        is_busy := true;
        INSERT INTO trips.outbox (driver_id)
        SELECT jsonb_array_elements_text(answer -> 'wanted') COLLATE "C"
        EXCEPT SELECT driver_id FROM trips.outbox WHERE NOT can_wait;
    END IF;

    -- A shard that is down keeps its epoch, and nobody's silence counts meanwhile.
    UPDATE trips.geo_watch SET polled_at = now(),
        first_version = watch.first_version, resending_through = watch.resending_through,
        epoch = array_to_string(CASE WHEN whole THEN heard WHEN is_new THEN (heard || known)[:1000] ELSE known END, ' '),
        listening_since = CASE WHEN is_new OR NOT whole OR polled_at < now() - interval '2 s' THEN now()
                               ELSE listening_since END;
    RETURN flagfall.answer('ok',
        jsonb_build_object('epoch', answer -> 'epoch', 'first_version', watch.first_version,
                           'resent', watch.resending_through IS NULL),
        CASE WHEN is_busy THEN '{}'::jsonb END);
END
$$;
