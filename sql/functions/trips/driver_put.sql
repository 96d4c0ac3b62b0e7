-- A driver goes online or offline, perhaps in another vehicle. A trip in hand is unaffected.
CREATE OR REPLACE FUNCTION trips.driver_put(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    driver      trips.drivers := trips.driver_lock(command #>> '{caller,id}', true);
    new_vehicle jsonb := nullif(command -> 'vehicle', trips.vehicle_of(driver));
    notes       jsonb := '{}';
BEGIN
    IF new_vehicle IS NOT NULL AND driver.stops <> '[]' THEN
        RETURN flagfall.refuse('driver_busy', 'The vehicle cannot change during a trip.');
    END IF;
    UPDATE trips.drivers SET online = (command -> 'online')::boolean, vehicle = coalesce(new_vehicle, vehicle)
    WHERE id = driver.id RETURNING * INTO driver;

    IF new_vehicle IS NOT NULL OR NOT driver.online THEN
        PERFORM trips.offers_lock(NULL, driver.id);
        notes := trips.offers_close(NULL, driver.id, NULL, 'driver_unavailable');
    END IF;
    INSERT INTO trips.outbox (driver_id, ends_turn) VALUES (driver.id, NOT driver.online);
    RETURN flagfall.answer('ok', trips.driver_json(driver), notes);
END
$$;
