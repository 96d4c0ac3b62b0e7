-- {id: version} for the trips that are keys of the argument.
CREATE OR REPLACE FUNCTION trips.trip_versions(ids jsonb) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.answer('ok', jsonb_object_agg(id, version)) FROM trips.trips
    WHERE id = ANY (ARRAY(SELECT flagfall.as_id(key) FROM jsonb_object_keys(ids) AS key))
$$;
