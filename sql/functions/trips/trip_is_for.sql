-- Whether the caller may know that a trip exists.
CREATE OR REPLACE FUNCTION trips.trip_is_for(trip trips.trips, caller jsonb)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(CASE caller ->> 'role'
        WHEN 'rider' THEN trip.rider_id = caller ->> 'id'
        WHEN 'driver' THEN trip.driver_id = caller ->> 'id'
        WHEN 'merchant' THEN trip.merchant_id = caller ->> 'id'
        WHEN 'operator' THEN trip.id IS NOT NULL
        WHEN 'timer' THEN trip.id IS NOT NULL
    END, false)
$$;
