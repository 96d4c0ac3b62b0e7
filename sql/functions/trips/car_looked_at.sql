-- A trip's billing after one of the timer's looks at its car's position, before the ride starts. A car that
-- leaves the pickup is no longer waiting, and its wait begins anew when it is back. A pooled car may drive
-- on with its other riders, and may go round by their stops.
CREATE OR REPLACE FUNCTION trips.car_looked_at(trip trips.trips, car jsonb) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    is_there boolean := trips.car_is_at(car, trip.ride -> 'pickup');
BEGIN
    IF car IS NULL OR trip.product = 'pool' OR coalesce(trip.billing ->> 'car', 'vouched') = 'vouched' THEN
        RETURN trip.billing;
    ELSIF trip.status = 'accepted' THEN
        RETURN trip.billing || jsonb_build_object('heads_away', trips.car_is_at(car, trip.ride -> 'pickup', 500 + (
            SELECT distance_m FROM trips.offers WHERE trip_id = trip.id AND driver_id = trip.driver_id
            ORDER BY id DESC LIMIT 1)) IS false);
    ELSIF is_there AND trip.billing ->> 'car' = 'tracked' THEN
        RETURN trip.billing || jsonb_build_object('car', 'at_pickup', 'back_at', now());
    END IF;
    RETURN trip.billing || CASE WHEN NOT is_there THEN '{"car": "tracked"}'::jsonb ELSE '{}' END;
END
$$;
