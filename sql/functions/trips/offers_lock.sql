-- Locks the pending offers of a trip and of a driver, in the one order that cannot deadlock.
CREATE OR REPLACE FUNCTION trips.offers_lock(trip uuid, driver text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    pending uuid[] := trips.offers_pending(trip, driver);
BEGIN
    PERFORM FROM trips.offers WHERE id = ANY (pending) ORDER BY id FOR UPDATE;
END
$$;
