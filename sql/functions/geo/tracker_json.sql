-- A tracker as operators see it.
CREATE OR REPLACE FUNCTION geo.tracker_json(tracker geo.trackers) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
        'id', tracker.id, 'driver_id', tracker.driver_id, 'created_at', flagfall.rfc3339(tracker.created_at))
$$;
