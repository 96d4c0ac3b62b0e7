-- A setting in seconds, as an interval.
CREATE OR REPLACE FUNCTION flagfall.seconds(jsonb) RETURNS interval LANGUAGE sql IMMUTABLE AS $$
    SELECT make_interval(secs => $1::float8)
$$;
