-- Claims a batch of the outbox for two seconds, and returns its drivers' states as they are now.
CREATE OR REPLACE FUNCTION trips.outbox_claim(jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    ids     bigint[];
    drivers text[];
    turns   jsonb; -- when each driver lost their place in any queue
    resent  boolean; -- whether any are there because Redis has lost something
    version bigint;
BEGIN
    PERFORM flagfall.commit_lazily();
    -- One claim at a time, so that a later view of a driver always has the higher version.
    PERFORM pg_advisory_xact_lock(hashtext('trips.outbox'));
    WITH claimed AS (
        UPDATE trips.outbox SET claimed_until = now() + interval '2 s'
        WHERE ctid = ANY (ARRAY(SELECT ctid FROM trips.outbox WHERE claimed_until < now()
                                ORDER BY can_wait, id LIMIT 500 FOR UPDATE SKIP LOCKED))
        RETURNING id, driver_id, ends_turn, created_at, can_wait)
    SELECT array_agg(id), array_agg(DISTINCT driver_id),
           jsonb_object_agg(driver_id, created_at ORDER BY id) FILTER (WHERE ends_turn), bool_or(can_wait)
    INTO ids, drivers, turns, resent FROM claimed;
    IF ids IS NULL THEN
        RETURN flagfall.answer('not_found');
    END IF;

    -- The clock keeps versions rising even in a database that was restored from a backup.
    version := setval('trips.state_versions', greatest(
        nextval('trips.state_versions'), extract(epoch FROM clock_timestamp()) * 1000)::bigint);
    RETURN flagfall.answer('ok',
        jsonb_build_object('drivers', trips.driver_states(drivers, version), 'resent', resent)
            || CASE WHEN turns IS NULL THEN '{}' ELSE jsonb_build_object('turns', turns) END,
        jsonb_build_object('ids', ids, 'more', cardinality(ids) = 500));
END
$$;
