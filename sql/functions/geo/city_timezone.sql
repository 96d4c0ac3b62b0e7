-- {timezone} of a city, even one that has been removed; or {} if there never was such a city.
CREATE OR REPLACE FUNCTION geo.city_timezone(command jsonb) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.answer('ok', jsonb_strip_nulls(jsonb_build_object('timezone', coalesce(
        (SELECT settings ->> 'timezone' FROM geo.cities WHERE id = command ->> 'city'),
        (SELECT timezone FROM geo.removed_cities WHERE id = command ->> 'city')))))
$$;
