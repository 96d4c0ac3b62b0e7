-- A trip's fare before any voucher.
CREATE OR REPLACE FUNCTION trips.trip_gross(trip trips.trips) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT (trip.ride #> '{fare,amount}')::bigint + coalesce((trip.ride -> 'discount')::bigint, 0)
$$;
