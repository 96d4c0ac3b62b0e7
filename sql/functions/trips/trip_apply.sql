-- Takes one step of a trip, or refuses it.
CREATE OR REPLACE FUNCTION trips.trip_apply(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    verdict trips.verdict := trips.trip_decide(command);
BEGIN
    IF (verdict.event).trip_id IS NOT NULL THEN
        PERFORM trips.steps_write(ARRAY[verdict.trip], ARRAY[verdict.event]);
    END IF;
    RETURN verdict.result;
END
$$;
