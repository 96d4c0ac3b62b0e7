-- What every function that a daemon calls returns: a flagfall.result. Its outcome is `ok`, `created`, `accepted` or a
-- code from common/api/problem.h. Its body goes to the client, and its notes are for the daemon alone.

-- Makes a result.
CREATE OR REPLACE FUNCTION flagfall.answer(outcome text, body jsonb = NULL, notes jsonb = NULL)
RETURNS flagfall.result LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(outcome, body, notes)::flagfall.result
$$;

-- Makes a refusal, with a sentence on its cause.
CREATE OR REPLACE FUNCTION flagfall.refuse(code text, detail text)
RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.answer(code, jsonb_build_object('detail', detail))
$$;

-- Makes a refusal that names one wrong field, as a route's schema would.
CREATE OR REPLACE FUNCTION flagfall.invalid_field(field text, message text) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.answer('invalid_input', jsonb_build_object('field', field, 'message', message))
$$;

-- Makes one page of a list. `items` should have one more than the command's limit, which shows that there is a next
-- page.
CREATE OR REPLACE FUNCTION flagfall.page(command jsonb, name text, items jsonb[], cursor_key text)
RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.answer('ok', jsonb_build_object(
        name, to_jsonb(items[:size]),
        'next', CASE WHEN cardinality(items) > size THEN items[size] ->> cursor_key END))
    FROM CAST(command -> 'limit' AS integer) AS size
$$;

-- Returns the id below which the command's page of newest-first rows lies.
CREATE OR REPLACE FUNCTION flagfall.page_end(command jsonb) RETURNS uuid LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(flagfall.as_id(command ->> 'after'), 'ffffffff-ffff-ffff-ffff-ffffffffffff')
$$;
