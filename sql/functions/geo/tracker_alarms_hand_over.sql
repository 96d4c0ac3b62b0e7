-- Forgets the presses that trip-svc says it has `collected`, and lists up to 100 that it has not.
CREATE OR REPLACE FUNCTION geo.tracker_alarms_hand_over(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    UPDATE geo.tracker_alarms SET id = NULL, place = NULL WHERE driver_id = ANY (ARRAY(
        SELECT driver_id FROM geo.tracker_alarms
        WHERE id = ANY (ARRAY(SELECT flagfall.as_id(jsonb_array_elements_text(command -> 'collected'))))
        FOR NO KEY UPDATE SKIP LOCKED));
    RETURN flagfall.answer('ok', jsonb_build_object('alarms', ARRAY(
        SELECT coalesce(place, '{}') || jsonb_build_object('id', id, 'driver_id', driver_id)
        FROM geo.tracker_alarms WHERE id IS NOT NULL ORDER BY id LIMIT 100)));
END
$$;
