-- Makes an alarm, or adds to the caller's open one. The trip may be all NULL. Past its tenth version, a change is stored at
-- once but announced a moment later with those that follow it, so that a flood of presses cannot delay other events.
-- A new note goes above the earlier ones.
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
