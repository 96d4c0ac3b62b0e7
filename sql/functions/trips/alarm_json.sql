-- An alarm as operators are shown it.
CREATE OR REPLACE FUNCTION trips.alarm_json(alarm trips.alarms) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT to_jsonb(alarm) || jsonb_build_object(
        'status', CASE WHEN alarm.closed_at IS NULL THEN 'open' ELSE 'closed' END,
        'created_at', flagfall.rfc3339(alarm.created_at), 'closed_at', flagfall.rfc3339(alarm.closed_at))
$$;
