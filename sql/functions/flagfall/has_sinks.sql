-- Whether anybody wants events. Without that, none is even worded.
CREATE OR REPLACE FUNCTION flagfall.has_sinks()
RETURNS boolean LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN EXISTS (SELECT FROM trips.sinks);
END
$$;
