-- What geo-svc keeps of a driver.
CREATE OR REPLACE FUNCTION trips.driver_state(driver_id text, version bigint)
RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    driver trips.drivers := trips.driver_find(driver_id);
BEGIN
    RETURN trips.driver_work(driver_id) || jsonb_build_object(
        'id', driver_id, 'version', version, 'vehicle', trips.vehicle_of(driver),
        'available', driver.online AND driver.stops = '[]' AND NOT trips.is_suspended(driver_id),
        'reserved', NOT trips.driver_has_room(driver_id, false));
END
$$;
