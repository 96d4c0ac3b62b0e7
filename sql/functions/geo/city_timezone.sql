-- {timezone} of a city, or {} if there is no such city.
CREATE OR REPLACE FUNCTION geo.city_timezone(command jsonb) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.answer('ok', coalesce(
        (SELECT jsonb_build_object('timezone', settings -> 'timezone') FROM geo.cities WHERE id = command ->> 'city'), '{}'))
$$;
