-- Counts a city's trips that have not ended, and lets none be booked there until the transaction ends.
-- geo-svc may not call trip-svc, and only a lock can decide between removing a city and booking in it. So
-- this count is all that geo-svc sees of the trips, and flagfall.city_keep() all that trip-svc sees of the cities.
CREATE OR REPLACE FUNCTION flagfall.city_stop_bookings(city_id text)
RETURNS bigint LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended('bookings in ' || city_id, 0));
    RETURN (SELECT count(*) FROM trips.trips WHERE trips.is_open(status) AND city = city_id);
END
$$;
