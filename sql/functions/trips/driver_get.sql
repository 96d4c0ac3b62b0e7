-- The named driver, or else the caller.
CREATE OR REPLACE FUNCTION trips.driver_get(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    driver trips.drivers := trips.driver_find(coalesce(command ->> 'driver_id', command #>> '{caller,id}'));
BEGIN
    RETURN flagfall.answer('ok', trips.driver_json(driver));
END
$$;
