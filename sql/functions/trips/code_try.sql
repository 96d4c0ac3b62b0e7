-- Why this is not a locked trip's code, or a NULL outcome if it is. Each wrong one uses up one of
-- five tries, however often it is sent, so a retry costs nothing.
CREATE OR REPLACE FUNCTION trips.code_try(trip trips.trips, given text) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    tried text[] := coalesce(trip.wrong_codes, '{}');
BEGIN
    IF cardinality(tried) >= 5 THEN
        RETURN flagfall.answer('code_locked');
    ELSIF given IS NULL THEN
        RETURN flagfall.refuse('wrong_code', 'This step needs the customer''s code.');
    ELSIF given = trip.code THEN
        RETURN NULL;
    END IF;
    tried := array_remove(tried, given) || given;
    UPDATE trips.trips SET wrong_codes = tried WHERE id = trip.id;
    RETURN flagfall.refuse('wrong_code', format('That is not the code. Tries left: %s.', 5 - cardinality(tried)));
END
$$;
