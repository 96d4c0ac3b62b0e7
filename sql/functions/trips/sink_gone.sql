-- A sink that has been deleted while events awaited it, or NULL. It steps through the index a sink at a time, so a long
-- backlog costs nothing.
CREATE OR REPLACE FUNCTION trips.sink_gone() RETURNS uuid LANGUAGE sql STABLE AS $$
    WITH RECURSIVE awaited (id) AS (
        (SELECT sink_id FROM trips.deliveries ORDER BY sink_id LIMIT 1)
        UNION ALL
        SELECT (SELECT sink_id FROM trips.deliveries WHERE sink_id > awaited.id ORDER BY sink_id LIMIT 1)
        FROM awaited WHERE id IS NOT NULL)
    SELECT id FROM awaited WHERE id IS NOT NULL AND NOT EXISTS (SELECT FROM trips.sinks WHERE sinks.id = awaited.id) LIMIT 1
$$;
