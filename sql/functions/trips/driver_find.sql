-- A driver's row, or the defaults if there is none.
CREATE OR REPLACE FUNCTION trips.driver_find(driver_id text) RETURNS trips.drivers LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce((SELECT driver FROM trips.drivers AS driver WHERE id = driver_id),
                    ROW(driver_id, true, NULL, '[]', 0)::trips.drivers);
END
$$;
