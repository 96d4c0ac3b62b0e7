-- Removes a city. Its trips carry their own copy of its settings, and run on.
CREATE OR REPLACE FUNCTION geo.city_delete(city jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM geo.cities WHERE id = city ->> 'id';
    RETURN flagfall.answer(CASE WHEN FOUND THEN 'ok' ELSE 'not_found' END);
END
$$;
