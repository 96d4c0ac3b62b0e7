-- Brings forward the deadlines of a suspended person's trips that await a merchant's answer or a
-- driver, so that the timer cancels them. Later bookings are judged when they fall due.
CREATE OR REPLACE FUNCTION trips.bookings_hurry(person text) RETURNS void LANGUAGE sql AS $$
    UPDATE trips.trips SET deadline_at = now() WHERE id = ANY (ARRAY(
        SELECT id FROM trips.trips
        WHERE person IN (rider_id, merchant_id) AND trips.is_open(status) AND status IN ('ordered', 'searching')
        ORDER BY id FOR NO KEY UPDATE))
$$;
