-- A driver's vehicle, or the default car.
CREATE OR REPLACE FUNCTION trips.vehicle_of(driver trips.drivers) RETURNS jsonb LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(driver.vehicle, '@DEFAULT_VEHICLE@')
$$;
