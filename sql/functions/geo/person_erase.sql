-- Deletes what is kept of a driver, and cuts `spans` of {driver_id, since, till} out of other drivers' trails.
CREATE OR REPLACE FUNCTION geo.person_erase(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    person text := command ->> 'person_id';
    span   record;
BEGIN
    DELETE FROM geo.trails WHERE driver_id = person;
    FOR span IN SELECT * FROM jsonb_to_recordset(command -> 'spans') AS (driver_id text, since timestamptz, till timestamptz)
    LOOP
        -- These are the parts that geo.trail_read would look in.
        UPDATE geo.trails SET fixes = (SELECT coalesce(string_agg(packed, ''), '') FROM geo.trail_fixes(fixes)
                                       WHERE at NOT BETWEEN span.since AND span.till)
        WHERE driver_id = span.driver_id
          AND stored_at BETWEEN span.since - interval '5 minutes' AND span.till + interval '1 hour'
          AND EXISTS (SELECT FROM geo.trail_fixes(fixes) WHERE at BETWEEN span.since AND span.till);
    END LOOP;
    DELETE FROM geo.trackers WHERE driver_id = person;
    -- An SOS that trip-svc has yet to collect must still be heard.
    DELETE FROM geo.tracker_alarms WHERE driver_id = person AND id IS NULL;
    PERFORM geo.keys_erase(person, '{operator}');
    RETURN geo.queues_change(jsonb_build_object('turns', jsonb_build_object(person, 'infinity')));
END
$$;
