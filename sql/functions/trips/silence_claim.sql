-- The trips whose drivers are due a look. Each is put off a little, so other copies leave it.
CREATE OR REPLACE FUNCTION trips.silence_claim(jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    claimed jsonb;
BEGIN
    PERFORM flagfall.commit_lazily();
    WITH due AS (
        UPDATE trips.trips SET deadline_at = now() + interval '2 s'
        WHERE id = ANY (ARRAY(SELECT id FROM trips.trips WHERE deadline_at <= now() AND trips.has_driver(status)
                              ORDER BY deadline_at LIMIT 500 FOR NO KEY UPDATE SKIP LOCKED))
        RETURNING id, version, driver_id)
    SELECT jsonb_build_object('trips', jsonb_object_agg(id, version), 'drivers', jsonb_agg(driver_id))
    INTO claimed FROM due;
    RETURN flagfall.answer('ok', claimed);
END
$$;
