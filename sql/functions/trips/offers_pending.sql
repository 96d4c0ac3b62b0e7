-- The pending offers of a trip and of a driver. Either may be NULL.
CREATE OR REPLACE FUNCTION trips.offers_pending(trip uuid, driver text) RETURNS uuid[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT id FROM trips.offers WHERE trip_id = trip AND refusal IS NULL
                 UNION SELECT id FROM trips.offers WHERE driver_id = driver AND status = 'pending');
END
$$;
