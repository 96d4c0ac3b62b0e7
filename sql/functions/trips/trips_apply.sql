-- trip_apply for several commands, which share the writes and the commit.
-- It holds several trips at once, against the order of locks, and so must never wait for one. If it would, or if
-- two steps are of one trip, or anything else goes wrong, nothing is kept, and each caller is told to go alone.
-- Naming synchronous_commit undoes, on return, any one command's leave to commit lazily.
CREATE OR REPLACE FUNCTION trips.trips_apply(batch jsonb)
RETURNS flagfall.result LANGUAGE plpgsql SET lock_timeout = '2ms' SET synchronous_commit = on AS $$
DECLARE
    size   integer := jsonb_array_length(batch -> 'commands');
    answer jsonb;
    moved  trips.trips[];
    events trips.events[];
BEGIN
    SELECT jsonb_build_array(array_agg((result).outcome), array_agg((result).body::text), array_agg((result).notes::text)),
           array_agg(trip) FILTER (WHERE (event).trip_id IS NOT NULL),
           array_agg(event) FILTER (WHERE (event).trip_id IS NOT NULL)
    INTO answer, moved, events
    FROM jsonb_array_elements(batch -> 'commands') AS command, trips.trip_decide(command);
    PERFORM trips.steps_write(moved, events);
    RETURN flagfall.answer('ok', answer);
EXCEPTION WHEN OTHERS THEN
    RETURN flagfall.answer('ok', jsonb_build_array(
        array_fill('accepted'::text, ARRAY[size]), NULL, array_fill('{"alone": true}'::text, ARRAY[size])));
END
$$;
