-- Up to `most` of the trips that ended in a city from one of its days to another, in that order: one
-- driver's, or everybody's. One whose fare is not known yet is left out.
CREATE OR REPLACE FUNCTION trips.period_trips(command jsonb, most integer)
RETURNS SETOF trips.trips LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    driver   text := flagfall.person_named(command, 'driver_id');
    place    text := command ->> 'city';
    since    timestamptz := (command ->> 'from')::timestamp AT TIME ZONE (command ->> 'timezone');
    till     timestamptz := ((command ->> 'to')::date + 1)::timestamp AT TIME ZONE (command ->> 'timezone');
    after_id uuid := coalesce(flagfall.as_id(command ->> 'after'), '00000000-0000-0000-0000-000000000000');
BEGIN
    since := greatest(since, (SELECT status_since FROM trips.trips WHERE id = after_id));
    RETURN QUERY SELECT * FROM trips.trips
    WHERE NOT trips.is_open(status) AND city = place AND (driver IS NULL OR driver_id = driver)
      AND (status_since, id) > (since, after_id) AND status_since < till AND NOT ride ? 'fare_pending'
    ORDER BY status_since, id LIMIT most;
END
$$;
