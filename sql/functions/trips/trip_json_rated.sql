-- A trip with its people's averages. It is for reads, so that a trip's steps do not pay for them.
CREATE OR REPLACE FUNCTION trips.trip_json_rated(trip trips.trips, caller jsonb) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN trips.trip_json(trip, caller) || trips.reputation('driver_rating', trip.driver_id, 'driver')
        || CASE WHEN caller ->> 'role' = 'merchant' THEN '{}' ELSE trips.reputation('rider_rating', trip.rider_id, 'rider') END;
END
$$;
