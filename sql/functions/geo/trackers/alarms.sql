-- Holds the SOS alarms that trackers send until trip-svc collects them. It is an outbox, because geo-svc may not call
-- trip-svc.

-- Stores a tracker's SOS. A message whose `digest` is among the driver's last 100 has been sent before, and is ignored.
CREATE OR REPLACE FUNCTION geo.tracker_alarm_add(command jsonb) RETURNS flagfall.result LANGUAGE sql AS $$
    INSERT INTO geo.tracker_alarms AS old
    VALUES (command ->> 'driver_id', flagfall.new_id(), command -> 'place', array_remove(ARRAY[command ->> 'digest'], NULL))
    ON CONFLICT (driver_id) DO UPDATE
    SET id = excluded.id, place = coalesce(excluded.place, old.place), digests = (excluded.digests || old.digests)[:100]
    WHERE NOT excluded.digests && old.digests;
    SELECT flagfall.answer('ok');
$$;

-- Forgets the alarms that trip-svc says it has `collected`, and lists up to 100 that it has not. The row stays, for the
-- sake of its digests.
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
