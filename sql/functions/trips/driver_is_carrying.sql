-- Whether a driver has a trip in progress.
CREATE OR REPLACE FUNCTION trips.driver_is_carrying(driver text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM trips.drivers, jsonb_array_elements(stops) AS stop
        WHERE id = driver AND (SELECT status FROM trips.trips WHERE id = (stop ->> 'trip_id')::uuid) = 'in_progress');
END
$$;
