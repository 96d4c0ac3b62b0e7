-- Each digest's driver, left out if the caller's revision is current. The revision is worked out from the
-- rows, so it changes whoever deletes one. Being called regularly, this also forgets old idempotency keys.
CREATE OR REPLACE FUNCTION geo.trackers_read(known jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    PERFORM geo.keys_forget();
    RETURN (
        SELECT flagfall.answer('ok', jsonb_build_object(
            'revision', revision,
            'drivers', CASE WHEN revision IS DISTINCT FROM known ->> 'revision'
                            THEN (SELECT coalesce(jsonb_object_agg(digest, driver_id), '{}') FROM geo.trackers) END))
        FROM (SELECT concat(count(*), ':', sum(uuid_hash_extended(id, 0))) AS revision FROM geo.trackers) AS summed);
END
$$;
