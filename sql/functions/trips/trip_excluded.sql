-- The drivers who are not to be offered a trip: for good if they declined it, had it before or are
-- its rider, and for a minute if they let an offer of it run out.
CREATE OR REPLACE FUNCTION trips.trip_excluded(trip uuid) RETURNS text[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT driver_id FROM trips.offers WHERE trip_id = trip
        AND (status = 'declined' OR (status = 'expired' AND expires_at > now() - interval '1 minute'))
        UNION SELECT driver_id FROM trips.events WHERE trip_id = trip AND driver_id IS NOT NULL
        UNION SELECT rider_id FROM trips.trips WHERE id = trip);
END
$$;
