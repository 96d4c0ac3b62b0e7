-- The next differences from the caller's {id: revision}: the cities that have gone, as just {id, revision},
-- and the earliest changed ones. A batch ends at 200 of those or 2 MB of shapes, which bounds its memory.
CREATE OR REPLACE FUNCTION geo.city_changes(known jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    changes jsonb[];
BEGIN
    WITH changed AS (
        SELECT id, revision, settings, shape, sum(length(shape)) OVER (ORDER BY revision) - length(shape) AS bytes_before
        FROM geo.cities WHERE revision > coalesce((known -> id)::bigint, 0) ORDER BY revision LIMIT 200)
    SELECT ARRAY(SELECT jsonb_build_object('id', key, 'revision', value) FROM jsonb_each(known)
                 WHERE NOT EXISTS (SELECT FROM geo.cities WHERE id = key))
        || ARRAY(SELECT jsonb_build_object('id', id, 'revision', revision, 'settings', settings,
                                           'shape', encode(shape, 'base64'))
                 FROM changed WHERE bytes_before < 2000000)
    INTO changes;
    RETURN flagfall.answer(CASE WHEN changes = '{}' THEN 'not_found' ELSE 'ok' END, to_jsonb(changes));
END
$$;
