-- Exports and erases what geo-svc has stored about a person.

-- Gives one `part` of a person's export: a page of their stored fixes, oldest first, their places in queues, or a page
-- of their trackers.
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
        WHERE bytes_before < 2000 * @TRAIL_FIX_SIZE@;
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

-- Deletes what is stored about a driver. A rider's journeys lie in their drivers' trails, so it also cuts out the
-- `spans`, each of which is {driver_id, since, till}.
CREATE OR REPLACE FUNCTION geo.person_erase(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    person text := command ->> 'person_id';
    span   record;
BEGIN
    DELETE FROM geo.trails WHERE driver_id = person;
    FOR span IN SELECT * FROM jsonb_to_recordset(command -> 'spans') AS (driver_id text, since timestamptz, till timestamptz)
    LOOP
        UPDATE geo.trails SET fixes = (SELECT coalesce(string_agg(packed, ''), '') FROM geo.trail_fixes(fixes)
                                       WHERE at NOT BETWEEN span.since AND span.till)
        WHERE driver_id = span.driver_id
          AND geo.trail_part_may_cover(stored_at, span.since, span.till)
          AND EXISTS (SELECT FROM geo.trail_fixes(fixes) WHERE at BETWEEN span.since AND span.till);
    END LOOP;
    DELETE FROM geo.trackers WHERE driver_id = person;
    -- An alarm that still has an id has not been collected by trip-svc. It stays, so that the SOS is heard.
    DELETE FROM geo.tracker_alarms WHERE driver_id = person AND id IS NULL;
    PERFORM geo.keys_erase(person, '{operator}');
    RETURN geo.queues_change(jsonb_build_object('turns', jsonb_build_object(person, 'infinity')));
END
$$;
