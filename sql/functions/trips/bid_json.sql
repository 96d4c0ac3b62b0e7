-- An offer that has a bid, as its rider is shown it. The plate is only for the rider who takes it.
CREATE OR REPLACE FUNCTION trips.bid_json(offer trips.offers, trip trips.trips) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
        'id', offer.id, 'trip_id', trip.id, 'driver_id', offer.driver_id,
        'fare', jsonb_build_object('amount', offer.bid, 'currency', trip.ride #> '{fare,currency}'),
        'vehicle', trips.vehicle_of(driver) - 'plate', 'pickup_eta_s', offer.match -> 'pickup_eta_s',
        'expires_at', flagfall.rfc3339(offer.expires_at)) || trips.reputation('driver_rating', driver.id, 'driver')
    FROM trips.drivers AS driver WHERE id = offer.driver_id
$$;
