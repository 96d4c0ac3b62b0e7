-- A trip's ratings: both for an operator, and otherwise the caller's own.
CREATE OR REPLACE FUNCTION trips.rating_list(command jsonb) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT coalesce((
        SELECT flagfall.answer('ok', jsonb_build_object('ratings', ARRAY(
            SELECT trips.rating_json(rating) FROM trips.ratings AS rating
            WHERE trip_id = trip.id AND command #>> '{caller,role}' IN (given_by, 'operator') ORDER BY given_by)))
        FROM trips.trips AS trip
        WHERE id = flagfall.as_id(command ->> 'trip_id') AND trips.trip_is_for(trip, command -> 'caller')
    ), flagfall.answer('not_found'))
$$;
