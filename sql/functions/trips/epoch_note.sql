-- Records that geo-svc answered. If its Redis has begun a new epoch, every driver goes into the
-- outbox again, those with work first. Those in the default state go last: an emptied Redis has them
-- right, but one that came from a snapshot or a replica may still think them busy or offline.
CREATE OR REPLACE FUNCTION trips.epoch_note(answer jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    watch  trips.geo_watch;
    is_new boolean;
BEGIN
    PERFORM flagfall.commit_lazily();
    SELECT * INTO watch FROM trips.geo_watch FOR UPDATE;
    is_new := watch.epoch <> answer ->> 'epoch';
    UPDATE trips.geo_watch SET epoch = answer ->> 'epoch', polled_at = now(), listening_since =
        CASE WHEN is_new OR polled_at < now() - interval '2 s' THEN now() ELSE listening_since END;
    IF NOT is_new THEN
        RETURN flagfall.answer('ok');
    END IF;

    INSERT INTO trips.outbox (driver_id)
    SELECT driver_id FROM trips.trips WHERE trips.has_driver(status)
    UNION SELECT driver_id FROM trips.offers WHERE status = 'pending';
    INSERT INTO trips.outbox (can_wait, driver_id)
    SELECT true, id FROM trips.drivers WHERE NOT online OR vehicle IS NOT NULL
    UNION ALL SELECT true, person_id FROM trips.suspensions;
    INSERT INTO trips.outbox (can_wait, driver_id)
    SELECT true, id FROM trips.drivers WHERE online AND vehicle IS NULL;
    RETURN flagfall.answer('ok', NULL, '{}');
END
$$;
