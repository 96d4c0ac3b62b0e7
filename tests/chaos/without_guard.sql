-- Leaves only the conditional update on the trip: the driver's row is read without its lock, and
-- no index stands behind it. Two trips can then go to one driver, but only in a race.
DROP INDEX trips.one_ride_per_driver;
DO $$
BEGIN
    EXECUTE replace(pg_get_functiondef('trips.driver_lock'::regproc), ' FOR NO KEY UPDATE', '');
END
$$;
