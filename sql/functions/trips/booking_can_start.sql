-- Whether a scheduled trip's rider is free for it. The unique index would say so too, but only after
-- waiting for whoever is changing the rider's other trip, and a timer that holds many locks must not wait.
CREATE OR REPLACE FUNCTION trips.booking_can_start(booking uuid) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    rider text := (SELECT rider_id FROM trips.trips WHERE id = booking AND product <> 'delivery');
BEGIN
    IF rider IS NULL THEN
        RETURN true;
    ELSIF NOT pg_try_advisory_xact_lock(hashtextextended('orders of ' || rider, 0)) THEN
        RETURN false;
    END IF;
    RETURN NOT EXISTS (SELECT FROM trips.trips WHERE rider_id = rider AND trips.is_open(status)
                                                 AND status <> 'scheduled' AND product <> 'delivery');
END
$$;
