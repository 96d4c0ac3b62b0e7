-- Adds geo-svc's `places`, each {id, city} with a car's `position` and `position_at` if that was asked for, to alarms that are
-- still open. One that is being written meanwhile is left for the next time. But that of `alarm_id`, if any, is
-- waited for and returned, since whoever has it may be placing it.
CREATE OR REPLACE FUNCTION trips.alarms_place(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    place  jsonb;
    before trips.alarms;
    alarm  trips.alarms;
BEGIN
    PERFORM FROM trips.alarms WHERE id = (command ->> 'alarm_id')::uuid FOR NO KEY UPDATE;
    FOR place IN SELECT jsonb_array_elements(command -> 'places') LOOP
        SELECT * INTO before FROM trips.alarms WHERE id = (place ->> 'id')::uuid AND closed_at IS NULL
        FOR NO KEY UPDATE SKIP LOCKED;
        CONTINUE WHEN NOT FOUND OR (place ? 'position' AND before.position_source = 'sender');
        alarm := before;
        alarm.city := coalesce(alarm.city, place ->> 'city');
        IF place ? 'position' THEN
            alarm.position := place -> 'position';
            alarm.position_source := 'car';
            alarm.position_at := place ->> 'position_at';
        END IF;
        UPDATE trips.alarms
        SET city = alarm.city, position = alarm.position, position_source = alarm.position_source,
            position_at = alarm.position_at, needs_placing = false, version = version + (alarm IS DISTINCT FROM before)::integer
        WHERE id = alarm.id;
    END LOOP;
    RETURN flagfall.answer('created', (
        SELECT trips.alarm_json(named) FROM trips.alarms AS named WHERE id = (command ->> 'alarm_id')::uuid));
END
$$;
