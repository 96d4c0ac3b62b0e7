-- One page of a list, from up to one item more than the command's limit.
CREATE OR REPLACE FUNCTION flagfall.page(command jsonb, name text, items jsonb[], cursor_key text)
RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.answer('ok', jsonb_build_object(
        name, to_jsonb(items[:size]),
        'next', CASE WHEN cardinality(items) > size THEN items[size] ->> cursor_key END))
    FROM CAST(command -> 'limit' AS integer) AS size
$$;
