-- Records that geo-svc answered. If any shard of its Redis has begun a new epoch, every driver goes into the
-- outbox again, those with work first. Those in the default state go last: an emptied Redis has them
-- right, but one that came from a snapshot or a replica may still think them busy or offline.
CREATE OR REPLACE FUNCTION trips.epoch_note(answer jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    watch  trips.geo_watch;
    known  text[];
    heard  text[] := string_to_array(answer ->> 'epoch', ' ');
    whole  boolean := answer -> 'whole' IS DISTINCT FROM 'false';
    is_new boolean;
BEGIN
    PERFORM flagfall.commit_lazily();
    SELECT * INTO watch FROM trips.geo_watch FOR UPDATE;
    known := string_to_array(watch.epoch, ' ');
    is_new := NOT heard <@ known;
    -- A shard that is down keeps its epoch, and nobody's silence counts meanwhile.
    UPDATE trips.geo_watch SET polled_at = now(),
        epoch = array_to_string(CASE WHEN whole THEN heard WHEN is_new THEN (heard || known)[:1000] ELSE known END, ' '),
        listening_since = CASE WHEN is_new OR NOT whole OR polled_at < now() - interval '2 s' THEN now()
                               ELSE listening_since END;
    IF NOT is_new THEN
        RETURN flagfall.answer('ok');
    END IF;

    -- One who is still waiting from the last time is not added again, however often epochs change.
    INSERT INTO trips.outbox (driver_id)
    SELECT driver_id FROM trips.trips WHERE trips.has_driver(status)
    UNION SELECT driver_id FROM trips.offers WHERE status = 'pending'
    EXCEPT SELECT driver_id FROM trips.outbox WHERE claimed_until = '-infinity' AND NOT can_wait;
    INSERT INTO trips.outbox (can_wait, driver_id)
    SELECT true, id FROM trips.drivers WHERE NOT online OR vehicle IS NOT NULL
    UNION ALL SELECT true, person_id FROM trips.suspensions
    EXCEPT SELECT true, driver_id FROM trips.outbox WHERE claimed_until = '-infinity';
    INSERT INTO trips.outbox (can_wait, driver_id)
    SELECT true, id FROM trips.drivers WHERE online AND vehicle IS NULL
    EXCEPT SELECT true, driver_id FROM trips.outbox WHERE claimed_until = '-infinity';
    RETURN flagfall.answer('ok', NULL, '{}');
END
$$;
