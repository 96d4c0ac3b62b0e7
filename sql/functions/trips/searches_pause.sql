-- Leaves trips that are not yet due out of rounds, each for at most its `pause_s`: [{trip_id, pause_s}].
-- Looking at a few costs nothing, so pauses are only as long as keeps the looks to about ten a second.
CREATE OR REPLACE FUNCTION trips.searches_pause(pauses jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    enough_s float8;
    pause    record;
BEGIN
    IF pauses = '[]' THEN
        RETURN;
    END IF;
    SELECT (count(*) + jsonb_array_length(pauses)) / 10.0 INTO enough_s FROM trips.trips
    WHERE status = 'searching' AND coalesce(paused_until, '-infinity') > now();
    FOR pause IN SELECT * FROM jsonb_to_recordset(pauses) AS (trip_id uuid, pause_s float8) WHERE enough_s >= 1 LOOP
        -- The random part keeps trips that were paused together from all coming back in one round.
        UPDATE trips.trips SET paused_until = now() + make_interval(secs => least(pause.pause_s, enough_s) * (1 - random() / 4))
        WHERE id = (SELECT id FROM trips.trips WHERE id = pause.trip_id FOR NO KEY UPDATE SKIP LOCKED);
    END LOOP;
END
$$;
