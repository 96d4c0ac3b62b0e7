-- A driver's open offers and trips, as location replies and the driver's stream carry them.
CREATE OR REPLACE FUNCTION trips.driver_work(driver text) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN jsonb_build_object(
        'offers', ARRAY(
            SELECT (trip.ride - 'note') || jsonb_build_object(
                'id', offer.id, 'trip_id', trip.id, 'pickup_distance_m', offer.distance_m,
                'expires_at', flagfall.rfc3339(offer.expires_at))
            FROM trips.offers AS offer JOIN trips.trips AS trip ON trip.id = offer.trip_id
            WHERE offer.driver_id = driver AND offer.status = 'pending' ORDER BY offer.id),
        'trips', ARRAY(
            SELECT jsonb_build_object('id', id, 'status', status, 'version', version)
            FROM trips.trips WHERE driver_id = driver AND trips.has_driver(status)));
END
$$;
