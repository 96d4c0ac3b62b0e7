-- Seconds since a moment, to the millisecond. 0 for NULL.
CREATE OR REPLACE FUNCTION flagfall.age_s(since timestamptz) RETURNS numeric LANGUAGE sql AS $$
    SELECT greatest(0, round(extract(epoch FROM clock_timestamp() - since), 3))
$$;
