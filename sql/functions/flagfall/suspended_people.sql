-- The one view of trip-svc's data that every daemon has: who is suspended, and which of them has a rider aboard, whose
-- meter must go on running. The list is left out if the caller's revision is current.
CREATE OR REPLACE FUNCTION flagfall.suspended_people(known jsonb)
RETURNS flagfall.result LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    revision text;
    carrying text[];
BEGIN
    SELECT concat(count(*), ':', sum(hashint8extended(serial, 0))),
           array_agg(person_id) FILTER (WHERE CASE WHEN was_driving THEN trips.driver_is_carrying(person_id) END)
    INTO revision, carrying FROM trips.suspensions;
    revision := concat(revision, ':', (SELECT sum(hashtextextended(id, 0)) FROM unnest(carrying) AS id));
    IF revision = known ->> 'revision' THEN
        RETURN flagfall.answer('ok');
    END IF;
    RETURN flagfall.answer('ok', jsonb_build_object('revision', revision, 'people', (
        SELECT coalesce(jsonb_object_agg(
            person_id, CASE WHEN person_id = ANY (carrying) THEN '{"is_carrying": true}' ELSE 'true'::jsonb END), '{}')
        FROM trips.suspensions)));
END
$$;
