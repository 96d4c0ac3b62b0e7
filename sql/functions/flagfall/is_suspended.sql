-- Whether an operator has suspended the person, for the owners that cannot read trip-svc's tables.
CREATE OR REPLACE FUNCTION flagfall.is_suspended(person text)
RETURNS boolean LANGUAGE plpgsql STABLE STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN trips.is_suspended(person);
END
$$;
