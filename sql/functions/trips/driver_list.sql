-- A page of the drivers who have a row, by id.
CREATE OR REPLACE FUNCTION trips.driver_list(command jsonb) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.page(command, 'drivers', ARRAY(
        SELECT trips.driver_json(driver) FROM trips.drivers AS driver WHERE id > coalesce(command ->> 'after', '')
        ORDER BY id LIMIT (command -> 'limit')::integer + 1), 'id')
$$;
