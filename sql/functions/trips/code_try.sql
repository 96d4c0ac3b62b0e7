-- Why this is not a locked trip's code, or a NULL outcome if it is. A wrong one uses up one of five tries.
CREATE OR REPLACE FUNCTION trips.code_try(trip trips.trips, given text) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    tries_left integer := 5 - coalesce(trip.wrong_codes, 0);
BEGIN
    IF tries_left = 0 THEN
        RETURN flagfall.answer('code_locked');
    ELSIF given IS NULL THEN
        RETURN flagfall.refuse('wrong_code', 'This step needs the customer''s code.');
    ELSIF given <> trip.code THEN
        UPDATE trips.trips SET wrong_codes = coalesce(wrong_codes, 0) + 1 WHERE id = trip.id;
        RETURN flagfall.refuse('wrong_code', format('That is not the code. Tries left: %s.', tries_left - 1));
    END IF;
    RETURN NULL;
END
$$;
