-- A page of the trackers, or of one driver's, newest first.
CREATE OR REPLACE FUNCTION geo.tracker_list(command jsonb) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.page(command, 'trackers', ARRAY(
        SELECT geo.tracker_json(tracker) FROM geo.trackers AS tracker
        WHERE id < flagfall.page_end(command) AND driver_id = coalesce(command ->> 'driver_id', driver_id)
        ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id')
$$;
