-- SOS alarms. An alarm is always stored first, and where it is is found out from geo-svc afterwards.

-- Raises an alarm on the named trip, or else on the one that the caller has under way, or else on none. The trip
-- itself is not changed, so the other party sees nothing. A driver who gave the trip up may still be beside its
-- rider, and so may raise one too. A message that is sent again under its key gets its alarm as that now is, and
-- never reopens it.
-- There are notes only for a change that is announced at once. They hold what geo-svc is to be asked.
CREATE OR REPLACE FUNCTION trips.alarm_raise(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    caller jsonb := command -> 'caller';
    first  flagfall.result := trips.key_lookup(command);
    trip   trips.trips;
    alarm  trips.alarms;
BEGIN
    IF first.outcome = 'created' THEN
        SELECT * INTO alarm FROM trips.alarms WHERE id = (first.body ->> 'alarm_id')::uuid;
        RETURN flagfall.answer('created', trips.alarm_json(alarm));
    END IF;
    SELECT * INTO trip FROM trips.trips
    WHERE id = (SELECT flagfall.as_id(coalesce(command ->> 'trip_id', (trips.trip_current(command)).body ->> 'id')));
    IF command ? 'trip_id' AND NOT trips.trip_is_visible_to(trip, caller) AND NOT EXISTS (
        SELECT FROM trips.events WHERE trip_id = trip.id AND caller ->> 'role' = 'driver' AND driver_id = caller ->> 'id')
    THEN
        RETURN flagfall.answer('not_found');
    END IF;
    alarm := trips.alarm_store(command, trip);
    PERFORM trips.key_store(command, flagfall.answer('created', jsonb_build_object('alarm_id', alarm.id)));
    RETURN flagfall.answer('created', trips.alarm_json(alarm), CASE WHEN alarm.unannounced_since IS NULL THEN
        jsonb_build_object('unplaced', array_remove(ARRAY[trips.alarm_location_query(alarm)], NULL)) END);
END
$$;

-- Makes an alarm, or adds to the caller's open one, with any new note above the earlier ones. Every column of `trip`
-- may be NULL. Past an alarm's tenth version, a change is stored at once but announced a moment later, together with
-- those that follow it, so that a flood of presses cannot delay other events.
CREATE OR REPLACE FUNCTION trips.alarm_store(command jsonb, trip trips.trips) RETURNS trips.alarms LANGUAGE sql AS $$
    INSERT INTO trips.alarms AS old (
        id, trip_id, raised_by, person_id, note, city, needs_placing, position, position_source, position_at)
    VALUES (flagfall.new_id(), trip.id, command #>> '{caller,role}', command #>> '{caller,id}', command ->> 'note',
            coalesce(trip.city, command ->> 'city'), true, command -> 'position',
            CASE WHEN command ? 'position' THEN 'sender' END,
            CASE WHEN command ? 'position' THEN least((command ->> 'position_at')::timestamptz, now()) END)
    ON CONFLICT (trip_id, raised_by, person_id) WHERE closed_at IS NULL DO UPDATE
    SET note = CASE WHEN starts_with(old.note || E'\n', excluded.note || E'\n') THEN old.note
                    ELSE nullif(left(concat_ws(E'\n', excluded.note, old.note), 2000), '') END,
        city = coalesce(excluded.city, old.city), needs_placing = true,
        position = coalesce(excluded.position, old.position),
        position_source = coalesce(excluded.position_source, old.position_source),
        position_at = coalesce(excluded.position_at, old.position_at), version = old.version + 1,
        unannounced_since = CASE WHEN old.version >= 10 THEN coalesce(old.unannounced_since, now()) END
    RETURNING *
$$;

-- Raises the `alarms` that phone trackers have sent to geo-svc, each once however often it is collected, and returns
-- those that were new. Two copies of trip-svc may collect at once, so both lock in the order of the drivers.
CREATE OR REPLACE FUNCTION trips.alarms_collect(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    press  jsonb;
    result flagfall.result;
    raised jsonb := '[]';
BEGIN
    FOR press IN SELECT value FROM jsonb_array_elements(command -> 'alarms') ORDER BY value ->> 'driver_id' LOOP
        result := trips.alarm_raise(press || jsonb_build_object(
            'caller', jsonb_build_object('role', 'driver', 'id', press -> 'driver_id'),
            'idempotency', jsonb_build_object('key', 'tracker ' || (press ->> 'id'), 'fingerprint', '')));
        IF result.notes IS NOT NULL THEN
            raised := raised || result.body;
        END IF;
    END LOOP;
    RETURN flagfall.answer('ok', raised);
END
$$;

-- Returns what geo-svc must be asked about an alarm, or NULL: which city its sender's `position` is in, or else where
-- the car of `driver_id` is. A rider is shown the answer. So it is asked of their driver only while the ride is on,
-- and never of a courier, who is somewhere else, or of a driver who is finishing another rider's ride.
CREATE OR REPLACE FUNCTION trips.alarm_location_query(alarm trips.alarms) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN alarm.position_source = 'sender' THEN
            CASE WHEN alarm.city IS NULL THEN jsonb_build_object('id', alarm.id, 'position', alarm.position) END
        WHEN alarm.raised_by = 'driver' THEN jsonb_build_object('id', alarm.id, 'driver_id', alarm.person_id)
        ELSE (SELECT jsonb_build_object('id', alarm.id, 'driver_id', driver_id) FROM trips.trips AS trip
              WHERE id = alarm.trip_id AND trips.has_driver(status) AND product <> 'delivery'
                AND NOT trips.trip_is_behind(trip)) END
$$;

-- Adds geo-svc's answers to the alarms that are still open. Each of `places` is {id, city}, with a car's `position`
-- and `position_at` if that was asked for. An alarm that somebody else has locked is left for the next time. The
-- exception is that of `alarm_id`, which is waited for and returned, since whoever holds it may be locating it.
CREATE OR REPLACE FUNCTION trips.alarms_locate(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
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
        -- A fix from before the driver became free is part of another rider's journey, so a later one is waited for.
        CONTINUE WHEN before.raised_by = 'rider' AND (place ->> 'position_at')::timestamptz
                      < (SELECT trips.ride_ended_at(follows_id) FROM trips.trips WHERE id = before.trip_id);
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

-- Announces the changes to open alarms that have been held back for a second, and lists the newest 100 alarms that
-- geo-svc has yet to locate.
CREATE OR REPLACE FUNCTION trips.alarms_follow_up(jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    UPDATE trips.alarms SET unannounced_since = NULL WHERE id = ANY (ARRAY(
        SELECT id FROM trips.alarms WHERE closed_at IS NULL AND unannounced_since < now() - interval '1 s'
        FOR NO KEY UPDATE SKIP LOCKED));
    RETURN flagfall.answer('ok', NULL, jsonb_build_object('unplaced', ARRAY(
        WITH open AS MATERIALIZED (
            SELECT id, trips.alarm_location_query(alarm) AS question FROM trips.alarms AS alarm
            WHERE closed_at IS NULL AND needs_placing)
        SELECT question FROM open WHERE question IS NOT NULL ORDER BY id DESC LIMIT 100)));
END
$$;

-- Closes an alarm, unless more has been added to it since the `version` that the operator saw. One that is closed
-- already stays as it was.
CREATE OR REPLACE FUNCTION trips.alarm_close(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    alarm trips.alarms;
BEGIN
    UPDATE trips.alarms
    SET closed_at = now(), closed_by = command #>> '{caller,id}', resolution = command ->> 'resolution', version = version + 1,
        unannounced_since = NULL
    WHERE id = flagfall.as_id(command ->> 'alarm_id') AND closed_at IS NULL AND (command -> 'version')::integer IN (0, version);
    SELECT * INTO alarm FROM trips.alarms WHERE id = flagfall.as_id(command ->> 'alarm_id');
    RETURN CASE WHEN NOT FOUND THEN flagfall.answer('not_found')
                WHEN alarm.closed_at IS NULL THEN flagfall.answer('alarm_changed')
                ELSE flagfall.answer('ok', trips.alarm_json(alarm)) END;
END
$$;

-- Returns a page of the open alarms, or of the closed ones, newest first.
CREATE OR REPLACE FUNCTION trips.alarm_list(command jsonb) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.page(command, 'alarms', ARRAY(
        SELECT trips.alarm_json(alarm) FROM trips.alarms AS alarm
        WHERE id < flagfall.page_end(command) AND (closed_at IS NULL) = (command ->> 'status' = 'open')
        ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id')
$$;

-- Returns an alarm as operators are shown it. Once erasure has removed its position, the position's source and time
-- are left out too.
CREATE OR REPLACE FUNCTION trips.alarm_json(alarm trips.alarms) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT to_jsonb(alarm) - '{needs_placing, unannounced_since}'::text[] || jsonb_build_object(
        'status', CASE WHEN alarm.closed_at IS NULL THEN 'open' ELSE 'closed' END,
        'position_source', CASE WHEN alarm.position IS NOT NULL THEN alarm.position_source END,
        'position_at', CASE WHEN alarm.position IS NOT NULL THEN flagfall.rfc3339(alarm.position_at) END,
        'created_at', flagfall.rfc3339(alarm.created_at), 'closed_at', flagfall.rfc3339(alarm.closed_at))
$$;

-- The trigger that publishes an alarm when it is raised, added to or closed. A change that trips.alarm_store() holds
-- back is published when trips.alarms_follow_up() releases it.
CREATE OR REPLACE FUNCTION trips.alarm_announce() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NEW.unannounced_since IS NULL
       AND (TG_OP = 'INSERT' OR NEW.version > OLD.version OR OLD.unannounced_since IS NOT NULL)
    THEN
        PERFORM flagfall.event_publish(
            CASE WHEN TG_OP = 'INSERT' THEN 'sos.raised' WHEN NEW.closed_at IS NULL THEN 'sos.updated' ELSE 'sos.closed' END,
            trips.alarm_json(NEW));
    END IF;
    RETURN NULL;
END
$$;
