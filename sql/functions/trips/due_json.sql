-- What market-svc needs to take payment for a trip.
CREATE OR REPLACE FUNCTION trips.due_json(trip trips.trips) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
        'id', trip.id, 'status', trip.status, 'rider_id', trip.rider_id, 'driver_id', trip.driver_id,
        'fare_pending', trip.ride ? 'fare_pending', 'has_spent_voucher', trip.status = 'completed' AND trip.voucher IS NOT NULL,
        'due', trip.ride -> 'fare' || jsonb_build_object('amount', trips.amount_due(trip)))
$$;
