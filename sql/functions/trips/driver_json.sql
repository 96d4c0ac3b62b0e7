-- A driver as the API shows one.
CREATE OR REPLACE FUNCTION trips.driver_json(driver trips.drivers) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT to_jsonb(work) - 'product' || jsonb_build_object(
                'id', driver.id, 'online', driver.online, 'suspended', trips.is_suspended(driver.id),
                'vehicle', trips.vehicle_of(driver), 'stops', driver.stops, 'stops_version', driver.stops_version)
                || trips.reputation('rating', driver.id, 'driver')
            FROM trips.driver_work(driver.id) AS work);
END
$$;
