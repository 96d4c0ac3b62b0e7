-- A list of stops less those of a trip, but for its drop-off if it is aboard.
CREATE OR REPLACE FUNCTION trips.stops_without(stops jsonb, trip uuid, aboard boolean)
RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_path_query_array(stops, '$[*] ? (@.trip_id != $trip || ($aboard == true && @.kind == "dropoff"))',
                                  jsonb_build_object('trip', trip, 'aboard', aboard))
$$;
