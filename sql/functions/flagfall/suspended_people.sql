-- The one view of trip-svc's data that every daemon has. The list is left out if the caller's
-- revision is current.
CREATE OR REPLACE FUNCTION flagfall.suspended_people(known jsonb)
RETURNS flagfall.result LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    revision text := (SELECT concat(count(*), ':', sum(hashint8extended(serial, 0))) FROM trips.suspensions);
BEGIN
    IF revision = known ->> 'revision' THEN
        RETURN flagfall.answer('ok');
    END IF;
    RETURN flagfall.answer('ok', jsonb_build_object(
        'revision', revision,
        'people', (SELECT coalesce(jsonb_object_agg(person_id, true), '{}') FROM trips.suspensions)));
END
$$;
