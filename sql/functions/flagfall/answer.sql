-- A result, for RETURN.
CREATE OR REPLACE FUNCTION flagfall.answer(outcome text, body jsonb = NULL, notes jsonb = NULL)
RETURNS flagfall.result LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(outcome, body, notes)::flagfall.result
$$;
