-- What the other daemons may know of trip-svc's suspensions.

-- Returns who is suspended, and which of them have a rider aboard, whose meter must go on running. Every daemon polls
-- this. The list is left out if the caller's revision is current.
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

-- Says whether an operator has suspended the person.
CREATE OR REPLACE FUNCTION flagfall.is_suspended(person text)
RETURNS boolean LANGUAGE plpgsql STABLE STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN trips.is_suspended(person);
END
$$;
