-- Finds a city's time zone, in a spelling that PostgreSQL knows.

-- Gives {timezone} for a city, even for one that has been deleted, or {} if there never was such a city.
CREATE OR REPLACE FUNCTION geo.city_timezone(command jsonb) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.answer('ok', jsonb_strip_nulls(jsonb_build_object('timezone', coalesce(
        (SELECT settings ->> 'timezone' FROM geo.cities WHERE id = command ->> 'city'),
        (SELECT timezone FROM geo.removed_cities WHERE id = command ->> 'city')))))
$$;

-- PostgreSQL may have other time zone files than the daemons. Given several spellings of one zone, this returns the
-- first as `timezone_name`, and the first that PostgreSQL knows as `timezone`, for SQL to use.
CREATE OR REPLACE FUNCTION geo.timezone_choose(spellings jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    spelling text;
BEGIN
    FOR spelling IN SELECT jsonb_array_elements_text(spellings) LOOP
        BEGIN
            PERFORM now() AT TIME ZONE spelling;
            RETURN flagfall.answer('ok', jsonb_build_object('timezone', spelling, 'timezone_name', spellings -> 0));
        EXCEPTION WHEN invalid_parameter_value THEN
            CONTINUE;
        END;
    END LOOP;
    RETURN flagfall.refuse('unavailable', format('This server''s tzdata lacks the time zone %s.', spellings ->> 0));
END
$$;
