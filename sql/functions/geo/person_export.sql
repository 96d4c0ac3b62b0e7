-- A page of a driver's stored fixes, oldest first, or their places in queues and their trackers.
CREATE OR REPLACE FUNCTION geo.person_export(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    person text := command ->> 'person_id';
    since  timestamptz := 'epoch'::timestamptz
        + coalesce(substring(command ->> 'after' FROM '^[0-9]{1,16}$'), '0')::bigint * interval '1 microsecond';
    items  jsonb[] := '{}';
    size   integer;
BEGIN
    IF command ->> 'part' = 'trails' THEN
        -- A page ends early once it has 2,000 fixes.
        SELECT count(*) INTO size FROM (
            SELECT sum(length(fixes)) OVER (ORDER BY stored_at) - length(fixes) AS bytes_before FROM geo.trails
            WHERE driver_id = person AND stored_at > since ORDER BY stored_at LIMIT (command -> 'limit')::integer) AS parts
        WHERE bytes_before < 2000 * 18;
        RETURN flagfall.page(jsonb_build_object('limit', size), 'items', ARRAY(
            SELECT jsonb_build_object('id', (extract(epoch FROM stored_at) * 1000000)::bigint::text, 'fixes', ARRAY(
                SELECT jsonb_build_object('at', flagfall.rfc3339(at), 'lat', lat, 'lon', lon) FROM geo.trail_fixes(fixes)))
            FROM geo.trails WHERE driver_id = person AND stored_at > since
            ORDER BY stored_at LIMIT size + 1), 'id');
    ELSIF command ->> 'part' = 'queues' THEN
        items := ARRAY(SELECT jsonb_build_object('city', city, 'zone', zone, 'joined_at', flagfall.rfc3339(joined_at))
                       FROM geo.queue_entries WHERE driver_id = person);
    ELSE
        RETURN flagfall.page(command, 'items', ARRAY(
            SELECT geo.tracker_json(tracker) FROM geo.trackers AS tracker
            WHERE driver_id = person AND id < flagfall.page_end(command)
            ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id');
    END IF;
    RETURN flagfall.answer('ok', jsonb_build_object('items', items, 'next', NULL));
END
$$;
