-- The race between booking a trip in a city and removing that city. Only a lock can decide it, and geo-svc may not
-- call trip-svc. So these two functions are all that each sees of the other's tables.

-- Says whether a city exists, and keeps it from being removed until the transaction ends. Bookings share this lock,
-- so they do not wait for each other.
CREATE OR REPLACE FUNCTION flagfall.city_lock_for_booking(city_id text)
RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(hashtextextended('bookings in ' || city_id, 0));
    RETURN EXISTS (SELECT FROM geo.cities WHERE id = city_id);
END
$$;

-- Counts a city's trips that have not ended, and lets none be booked there until the transaction ends.
CREATE OR REPLACE FUNCTION flagfall.city_stop_bookings(city_id text)
RETURNS bigint LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended('bookings in ' || city_id, 0));
    RETURN (SELECT count(*) FROM trips.trips WHERE trips.is_open(status) AND city = city_id);
END
$$;
