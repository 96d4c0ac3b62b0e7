-- Revokes a tracker.
CREATE OR REPLACE FUNCTION geo.tracker_delete(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    tracker geo.trackers;
BEGIN
    DELETE FROM geo.trackers WHERE id = flagfall.as_id(command ->> 'id') RETURNING * INTO tracker;
    IF NOT FOUND THEN
        RETURN flagfall.refuse('not_found', 'There is no such tracker.');
    END IF;
    RETURN flagfall.answer('ok', geo.tracker_json(tracker));
END
$$;
