-- How far into each crowd a round reaches, as {crowd: the id of the last trip to have its turn}.
-- A crowd is more than 25. A city's crowds share 250 places by their sizes, though each has at least 25.
-- That keeps a round short, and the next one follows at once.
CREATE OR REPLACE FUNCTION trips.crowd_turns(leader text) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT coalesce(jsonb_object_agg(crowd, (
            SELECT id FROM unnest(ids) AS id ORDER BY id OFFSET least(places, cardinality(ids)) - 1 LIMIT 1)), '{}')
        FROM (SELECT crowd, array_agg(id) AS ids,
                     greatest(25, 250 * count(*) / sum(count(*)) OVER (PARTITION BY city))::integer AS places
              FROM trips.trips_waiting(leader), trips.crowd_of(city, ride, dispatch, ready_at) AS crowd
              GROUP BY city, crowd HAVING count(*) > 25) AS crowds);
END
$$;
