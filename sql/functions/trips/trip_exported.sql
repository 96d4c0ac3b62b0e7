-- A trip as one of its people sees it, with its receipt's lines, their own steps and the rating that they gave.
CREATE OR REPLACE FUNCTION trips.trip_exported(trip trips.trips, person text) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT trips.trip_json(trip, jsonb_build_object('id', person, 'role', side)) || jsonb_build_object(
        'lines', ARRAY(SELECT to_jsonb(line) FROM trips.trip_lines(trip) AS line),
        'steps', ARRAY(SELECT jsonb_build_object('action', action, 'at', flagfall.rfc3339(at), 'reason', reason)
                       FROM trips.events WHERE trip_id = trip.id AND actor_id = person ORDER BY version),
        'rating', (SELECT trips.rating_json(rating) FROM trips.ratings AS rating WHERE trip_id = trip.id AND given_by = side))
    FROM (SELECT CASE person WHEN trip.rider_id THEN 'rider' WHEN trip.driver_id THEN 'driver' ELSE 'merchant' END) AS part (side)
$$;
