-- Closes an alarm, unless more has been added to it since the `version` that the operator saw. One that is
-- closed already stays as it was.
CREATE OR REPLACE FUNCTION trips.alarm_close(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    alarm trips.alarms;
BEGIN
    UPDATE trips.alarms
    SET closed_at = now(), closed_by = command #>> '{caller,id}', resolution = command ->> 'resolution', version = version + 1,
        unannounced_since = NULL
    WHERE id = flagfall.as_id(command ->> 'alarm_id') AND closed_at IS NULL AND (command -> 'version')::integer IN (0, version);
    SELECT * INTO alarm FROM trips.alarms WHERE id = flagfall.as_id(command ->> 'alarm_id');
    RETURN CASE WHEN NOT FOUND THEN flagfall.answer('not_found')
                WHEN alarm.closed_at IS NULL THEN flagfall.answer('alarm_changed')
                ELSE flagfall.answer('ok', trips.alarm_json(alarm)) END;
END
$$;
