-- Locks a driver's row, first making one if the driver is known to exist. All NULL if there is none.
CREATE OR REPLACE FUNCTION trips.driver_lock(driver_id text, is_real boolean)
RETURNS trips.drivers LANGUAGE plpgsql AS $$
DECLARE
    driver trips.drivers;
BEGIN
    IF is_real THEN
        INSERT INTO trips.drivers (id) VALUES (driver_id) ON CONFLICT DO NOTHING;
    END IF;
    SELECT * INTO driver FROM trips.drivers WHERE id = driver_id FOR NO KEY UPDATE;
    RETURN driver;
END
$$;
