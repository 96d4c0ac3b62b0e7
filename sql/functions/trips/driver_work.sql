-- A driver's open offers and trips, as location replies and the driver's stream carry them,
-- and the product of those trips.
-- It is always one row. As a table, it is planned into the query that calls it.
CREATE OR REPLACE FUNCTION trips.driver_work(driver text)
RETURNS TABLE (offers jsonb[], trips jsonb[], product text) LANGUAGE sql STABLE AS $$
    SELECT
        ARRAY(SELECT (trip.ride - '{note, order, passenger}'::text[]) || jsonb_strip_nulls(jsonb_build_object(
                  'id', offer.id, 'trip_id', trip.id, 'pickup_distance_m', offer.distance_m, 'stops', offer.stops,
                  'bid', offer.bid,
                  'ready_at', flagfall.rfc3339(trip.ready_at), 'expires_at', flagfall.rfc3339(offer.expires_at)))
              FROM trips.offers AS offer JOIN trips.trips AS trip ON trip.id = offer.trip_id
              WHERE offer.driver_id = driver AND offer.status = 'pending' ORDER BY offer.id),
        coalesce(array_agg(jsonb_build_object('id', id, 'status', status, 'version', version)), '{}'), min(product)
    FROM trips.trips WHERE driver_id = driver AND trips.has_driver(status)
    OFFSET 0
$$;
