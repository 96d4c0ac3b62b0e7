-- Whether a trip's fare depends on its trail: a metered ride's does, and so does that of any other ride that
-- is not seen at both of its ends. Where the car is now says nothing of a drop-off that was earlier.
-- A delivery's code shows that it went all the way.
CREATE OR REPLACE FUNCTION trips.needs_meter(trip trips.trips, command jsonb) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT command -> 'as_quoted' IS DISTINCT FROM 'true' AND (trip.ride ->> 'pricing' = 'metered' OR (
        trip.product <> 'delivery' AND trip.billing ?& '{car, tariff}'
        AND (trip.billing ->> 'car' = 'tracked' OR trip.billing ? 'dropped_off_at'
             OR trips.car_is_at(command -> 'car', trip.ride -> 'dropoff') IS NOT true))) IS true
$$;
