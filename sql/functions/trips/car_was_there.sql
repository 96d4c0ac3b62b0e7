-- Whether a trip's car is taken to have come to the pickup, as any fee for keeping it waiting requires.
CREATE OR REPLACE FUNCTION trips.car_was_there(trip trips.trips) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT trip.status = 'arrived' AND trip.billing ->> 'car' IS DISTINCT FROM 'tracked'
$$;
