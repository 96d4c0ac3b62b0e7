-- A list of stops, each with its trip and the seats or orders that get on there: below 0 at a drop-off.
CREATE OR REPLACE FUNCTION trips.stops_loaded(stops jsonb)
RETURNS TABLE (place bigint, stop jsonb, trip trips.trips, load integer) LANGUAGE sql STABLE AS $$
    SELECT place, stop, trip,
           ((trip).ride #> '{needs,seats}')::integer * CASE stop ->> 'kind' WHEN 'pickup' THEN 1 ELSE -1 END
    FROM jsonb_array_elements(stops) WITH ORDINALITY AS listed (stop, place),
    LATERAL (SELECT (SELECT stored FROM trips.trips AS stored WHERE id = (stop ->> 'trip_id')::uuid) AS trip
             OFFSET 0) AS found
$$;
