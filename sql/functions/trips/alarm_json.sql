-- An alarm as operators are shown it. Once erasure has taken its position, nothing more is said of that.
CREATE OR REPLACE FUNCTION trips.alarm_json(alarm trips.alarms) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT to_jsonb(alarm) - '{needs_placing, unannounced_since}'::text[] || jsonb_build_object(
        'status', CASE WHEN alarm.closed_at IS NULL THEN 'open' ELSE 'closed' END,
        'position_source', CASE WHEN alarm.position IS NOT NULL THEN alarm.position_source END,
        'position_at', CASE WHEN alarm.position IS NOT NULL THEN flagfall.rfc3339(alarm.position_at) END,
        'created_at', flagfall.rfc3339(alarm.created_at), 'closed_at', flagfall.rfc3339(alarm.closed_at))
$$;
