-- What a PUT starts from, if its preconditions hold: the `settings` that are stored, and the preconditions
-- under which they are still `unchanged`.
CREATE OR REPLACE FUNCTION geo.edit_basis(command jsonb, revision bigint, settings jsonb)
RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN NOT geo.preconditions_hold(command, revision) THEN flagfall.answer('precondition_failed')
        WHEN revision IS NULL THEN flagfall.answer('ok', '{"settings": {}, "unchanged": {"if_none_match": ["*"]}}')
        ELSE flagfall.answer('ok', jsonb_build_object(
            'settings', settings, 'unchanged', jsonb_build_object('if_match', ARRAY[revision::text]))) END
$$;
