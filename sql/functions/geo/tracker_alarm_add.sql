-- Keeps a tracker's SOS for trip-svc, unless its `digest` is that of one of the driver's last 100.
CREATE OR REPLACE FUNCTION geo.tracker_alarm_add(command jsonb) RETURNS flagfall.result LANGUAGE sql AS $$
    INSERT INTO geo.tracker_alarms AS old
    VALUES (command ->> 'driver_id', flagfall.new_id(), command -> 'place', array_remove(ARRAY[command ->> 'digest'], NULL))
    ON CONFLICT (driver_id) DO UPDATE
    SET id = excluded.id, place = coalesce(excluded.place, old.place), digests = (excluded.digests || old.digests)[:100]
    WHERE NOT excluded.digests && old.digests;
    SELECT flagfall.answer('ok');
$$;
