-- A person's averages, as a rider and as a driver.
CREATE OR REPLACE FUNCTION trips.reputation_get(command jsonb) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN person IS NULL THEN flagfall.answer('not_found') ELSE flagfall.answer(
        'ok', trips.reputation('rider', person, 'rider', exact) || trips.reputation('driver', person, 'driver', exact)) END
    FROM flagfall.person_named(command, 'person_id') AS person,
         LATERAL (SELECT command #>> '{caller,role}' = 'operator' AS exact) AS viewer
$$;
