-- Whether a city exists. If so it cannot be removed until the transaction ends, since
-- flagfall.city_stop_bookings() waits for this lock. Bookings share it, and do not wait for each other.
CREATE OR REPLACE FUNCTION flagfall.city_keep(city_id text)
RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(hashtextextended('bookings in ' || city_id, 0));
    RETURN EXISTS (SELECT FROM geo.cities WHERE id = city_id);
END
$$;
