-- The driver of the tracker with this `digest`, for a copy of geo-svc whose list does not have it.
CREATE OR REPLACE FUNCTION geo.tracker_find(command jsonb) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.answer('ok', jsonb_build_object(
        'driver_id', (SELECT driver_id FROM geo.trackers WHERE digest = command ->> 'digest')))
$$;
