-- {name: {version, drivers}} for up to ten of the caller's {"city/zone": version} that have changed,
-- those first that it knows least of.
CREATE OR REPLACE FUNCTION geo.queues_read(known jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN flagfall.answer('ok', (
        SELECT jsonb_object_agg(name, jsonb_build_object('version', queue_version, 'drivers', ARRAY(
            SELECT driver_id FROM geo.queue_entries WHERE city = stale.city AND zone = stale.id
            ORDER BY joined_at, driver_id)))
        FROM (SELECT name, city, id, queue_version FROM jsonb_each(known) AS given (name, version)
              JOIN geo.zones ON city = split_part(name, '/', 1) AND id = split_part(name, '/', 2)
              WHERE queue_version > version::bigint ORDER BY version::bigint LIMIT 10) AS stale));
END
$$;
