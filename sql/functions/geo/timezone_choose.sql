-- PostgreSQL may have other zone files than the daemons. Of a list of ways to spell one time zone, this gives
-- the first as `timezone_name`, and the first that PostgreSQL knows as `timezone`, for SQL to use.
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
