-- A trip whose fare and discount are what its billing now comes to.
CREATE OR REPLACE FUNCTION trips.trip_priced(trip trips.trips) RETURNS trips.trips LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    trip.ride := (
        SELECT jsonb_set(trip.ride - 'discount', '{fare,amount}', to_jsonb(coalesce(sum(amount), 0)))
               || jsonb_strip_nulls(jsonb_build_object('discount', -sum(amount) FILTER (WHERE kind = 'voucher')))
        FROM trips.trip_lines(trip));
    RETURN trip;
END
$$;
