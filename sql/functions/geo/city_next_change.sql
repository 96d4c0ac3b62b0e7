-- One difference from the caller's {id: revision}: a city, or the id of one that has gone.
CREATE OR REPLACE FUNCTION geo.city_next_change(known jsonb)
RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    change jsonb;
BEGIN
    SELECT jsonb_build_object('id', id, 'revision', revision, 'settings', settings, 'shape', encode(shape, 'base64'))
    INTO change FROM geo.cities WHERE revision > coalesce((known -> id)::bigint, 0) LIMIT 1;
    IF NOT FOUND THEN
        SELECT jsonb_build_object('id', key, 'revision', value) INTO change FROM jsonb_each(known)
        WHERE NOT EXISTS (SELECT FROM geo.cities WHERE id = key) LIMIT 1;
    END IF;
    RETURN flagfall.answer(CASE WHEN FOUND THEN 'ok' ELSE 'not_found' END, change);
END
$$;
