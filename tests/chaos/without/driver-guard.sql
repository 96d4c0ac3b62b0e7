-- Leaves only the conditional update on the trip: nothing asks whether its driver is free.
DROP INDEX trips.one_ride_per_driver;
DO $$
BEGIN
    EXECUTE replace(pg_get_functiondef('trips.driver_refusal'::regproc), $q$'driver_busy'$q$, 'NULL');
END
$$;
