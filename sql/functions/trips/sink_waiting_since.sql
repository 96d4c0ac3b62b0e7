-- When the oldest event that a sink has failed to take, or is next to be sent, was made. NULL if there is none.
CREATE OR REPLACE FUNCTION trips.sink_waiting_since(sink uuid) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT least(
        (SELECT created_at FROM trips.deliveries WHERE sink_id = sink AND error IS NOT NULL ORDER BY id LIMIT 1),
        (SELECT created_at FROM trips.deliveries WHERE sink_id = sink ORDER BY due_at, id LIMIT 1))
$$;
