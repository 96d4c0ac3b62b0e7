-- Applies several commands in one transaction, which shares the commit and the setting up of each statement.
-- It holds several trips at once, against the order of locks, and so must never wait for one. If it would, or
-- if anything else goes wrong, nothing is kept, and each caller is told to go alone.
-- Naming synchronous_commit undoes, on return, any one command's leave to commit lazily.
CREATE OR REPLACE FUNCTION trips.trips_apply(batch jsonb)
RETURNS flagfall.result LANGUAGE plpgsql SET lock_timeout = '2ms' SET synchronous_commit = on AS $$
BEGIN
    RETURN (SELECT flagfall.answer('ok', jsonb_build_array(array_agg(outcome), array_agg(body::text), array_agg(notes::text)))
            FROM jsonb_array_elements(batch -> 'commands') AS command, trips.trip_apply(command));
EXCEPTION WHEN OTHERS THEN
    RETURN flagfall.answer('ok', jsonb_build_array(
        array_fill('overloaded'::text, ARRAY[jsonb_array_length(batch -> 'commands')])));
END
$$;
