-- The named driver, or else the caller. One without a row has the defaults.
CREATE OR REPLACE FUNCTION trips.driver_get(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    named  text := coalesce(command ->> 'driver_id', command #>> '{caller,id}');
    driver trips.drivers;
BEGIN
    SELECT * INTO driver FROM trips.drivers WHERE id = named;
    IF NOT FOUND THEN
        driver := ROW(named, true, NULL, '[]', 0);
    END IF;
    RETURN flagfall.answer('ok', trips.driver_json(driver));
END
$$;
