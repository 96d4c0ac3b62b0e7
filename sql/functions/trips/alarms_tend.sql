-- Announces the changes to open alarms that have been held back for a second, and lists the newest 100 of those that
-- geo-svc has yet to place.
CREATE OR REPLACE FUNCTION trips.alarms_tend(jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    UPDATE trips.alarms SET unannounced_since = NULL WHERE id = ANY (ARRAY(
        SELECT id FROM trips.alarms WHERE closed_at IS NULL AND unannounced_since < now() - interval '1 s'
        FOR NO KEY UPDATE SKIP LOCKED));
    RETURN flagfall.answer('ok', NULL, jsonb_build_object('unplaced', ARRAY(
        WITH open AS MATERIALIZED (
            SELECT id, trips.alarm_unplaced(alarm) AS question FROM trips.alarms AS alarm
            WHERE closed_at IS NULL AND needs_placing)
        SELECT question FROM open WHERE question IS NOT NULL ORDER BY id DESC LIMIT 100)));
END
$$;
