-- Going home: a driver asks for trips towards one point, and dispatch-svc leaves out the others. The point is somebody's
-- address, so only they and dispatch-svc are shown it, and it is deleted as soon as it has ended.

-- Sets the calling driver's home for two hours.
CREATE OR REPLACE FUNCTION trips.home_put(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    driver trips.drivers := trips.driver_lock(command #>> '{caller,id}', true);
BEGIN
    IF NOT driver.online THEN
        RETURN flagfall.refuse('driver_unavailable', 'Go online first, since going offline ends the way home.');
    END IF;
    PERFORM trips.homes_store(ARRAY[driver.id], jsonb_build_object('lat', command -> 'lat', 'lon', command -> 'lon'));
    RETURN flagfall.answer('ok', (trips.driver_get(command)).body::jsonb, '{}');
END
$$;

-- Ends the calling driver's way home, if they have one.
CREATE OR REPLACE FUNCTION trips.home_delete(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    PERFORM trips.homes_store(ARRAY[command #>> '{caller,id}'], NULL);
    RETURN flagfall.answer('ok', (trips.driver_get(command)).body::jsonb, '{}');
END
$$;

-- Deletes some of the homes whose time is up.
CREATE OR REPLACE FUNCTION trips.homes_forget() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    ended text[] := ARRAY(SELECT id FROM trips.drivers WHERE home_until <= now()
                          ORDER BY home_until LIMIT 500 FOR NO KEY UPDATE SKIP LOCKED);
BEGIN
    IF ended <> '{}' THEN
        PERFORM trips.homes_store(ended, NULL);
    END IF;
END
$$;

-- Gives these drivers a home, or none. The outbox is what wakes their streams.
CREATE OR REPLACE FUNCTION trips.homes_store(ids text[], place jsonb) RETURNS void LANGUAGE sql AS $$
    WITH changed AS (
        UPDATE trips.drivers SET home = place, home_until = CASE WHEN place IS NOT NULL THEN now() + interval '2 hours' END
        WHERE id = ANY (ids) RETURNING id)
    INSERT INTO trips.outbox (driver_id) SELECT id FROM changed
$$;

-- Returns {home} while a driver's is in force, and otherwise {}.
CREATE OR REPLACE FUNCTION trips.home_json(driver trips.drivers) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN driver.home_until > now() THEN jsonb_build_object(
        'home', driver.home || jsonb_build_object('until', flagfall.rfc3339(driver.home_until))) ELSE '{}' END
$$;
