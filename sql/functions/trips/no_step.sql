-- A verdict with nothing to write, for RETURN.
CREATE OR REPLACE FUNCTION trips.no_step(result flagfall.result) RETURNS trips.verdict LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(result, NULL, NULL)::trips.verdict
$$;
