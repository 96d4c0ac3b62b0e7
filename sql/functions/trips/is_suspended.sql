-- Whether an operator has suspended the person.
CREATE OR REPLACE FUNCTION trips.is_suspended(person text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM trips.suspensions WHERE person_id = person);
END
$$;
