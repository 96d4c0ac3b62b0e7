-- Brings a driver's list of stops into line with a trip that is taken, started or over for them.
CREATE OR REPLACE FUNCTION trips.stops_follow(driver text, trip trips.trips) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF trip.status = 'accepted' THEN
        UPDATE trips.drivers SET stops_version = stops_version + 1, stops = stops || jsonb_build_array(
            (trip.ride -> 'pickup') || jsonb_build_object('trip_id', trip.id, 'kind', 'pickup'),
            (trip.ride -> 'dropoff') || jsonb_build_object('trip_id', trip.id, 'kind', 'dropoff'))
        WHERE id = driver;
    ELSE
        UPDATE trips.drivers SET stops_version = stops_version + 1, stops = jsonb_path_query_array(
            stops, '$[*] ? (@.trip_id != $trip || ($aboard == true && @.kind == "dropoff"))',
            jsonb_build_object('trip', trip.id, 'aboard', trip.status = 'in_progress'))
        WHERE id = driver;
    END IF;
END
$$;
