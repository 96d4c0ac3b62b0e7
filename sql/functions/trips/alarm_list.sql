-- A page of the open alarms, or of the closed ones, newest first.
CREATE OR REPLACE FUNCTION trips.alarm_list(command jsonb) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.page(command, 'alarms', ARRAY(
        SELECT trips.alarm_json(alarm) FROM trips.alarms AS alarm
        WHERE id < flagfall.page_end(command) AND (closed_at IS NULL) = (command ->> 'status' = 'open')
        ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id')
$$;
