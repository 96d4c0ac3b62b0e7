-- Closes an alarm. One that is closed already stays as it was.
CREATE OR REPLACE FUNCTION trips.alarm_close(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    alarm trips.alarms;
BEGIN
    UPDATE trips.alarms
    SET closed_at = now(), closed_by = command #>> '{caller,id}', resolution = command ->> 'resolution', version = version + 1,
        unannounced_since = NULL
    WHERE id = flagfall.as_id(command ->> 'alarm_id') AND closed_at IS NULL;
    SELECT * INTO alarm FROM trips.alarms WHERE id = flagfall.as_id(command ->> 'alarm_id');
    RETURN CASE WHEN FOUND THEN flagfall.answer('ok', trips.alarm_json(alarm)) ELSE flagfall.answer('not_found') END;
END
$$;
