-- What a trip leaves its rider owing.
CREATE OR REPLACE FUNCTION trips.amount_due(trip trips.trips) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(CASE WHEN trip.status = 'completed' THEN trip.ride #> '{fare,amount}'
                         ELSE trip.ride -> 'cancellation_fee' END::bigint, 0)
$$;
