-- A new trip's ride, with its voucher taken off the fare. What the fare does not use is lost.
CREATE OR REPLACE FUNCTION trips.voucher_applied(trip trips.trips) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_set(trip.ride, '{fare,amount}', to_jsonb(fare - least(fare, amount)))
           || jsonb_build_object('discount', least(fare, amount))
    FROM trips.vouchers, CAST(trip.ride #> '{fare,amount}' AS bigint) AS fare WHERE code = trip.voucher
$$;
