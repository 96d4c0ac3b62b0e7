-- A list of stops with a trip's two put in, at these places of the new list.
CREATE OR REPLACE FUNCTION trips.stops_with(stops jsonb, trip trips.trips, pickup_index integer, dropoff_index integer)
RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_insert(
        jsonb_insert(stops, ARRAY[pickup_index::text],
                     (trip.ride -> 'pickup') || jsonb_build_object('trip_id', trip.id, 'kind', 'pickup')),
        ARRAY[dropoff_index::text],
        (trip.ride -> 'dropoff') || jsonb_build_object('trip_id', trip.id, 'kind', 'dropoff'))
$$;
