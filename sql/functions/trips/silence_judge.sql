-- Takes trips from drivers who have long been silent: {trips: {id: version}, positions, partial, epoch}.
-- Silence counts only while geo-svc has been there to hear them. The others' positions are noted, for the fees.
CREATE OR REPLACE FUNCTION trips.silence_judge(look jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    listening timestamptz := coalesce((
        SELECT listening_since FROM trips.geo_watch
        WHERE epoch = look ->> 'epoch' AND look -> 'partial' IS DISTINCT FROM 'true'
          AND polled_at > now() - interval '2 s'), now());
    trip  trips.trips;
    heard timestamptz;
    steps jsonb[] := '{}';
BEGIN
    FOR trip IN SELECT * FROM trips.trips WHERE id = ANY (ARRAY(SELECT jsonb_object_keys(look -> 'trips')::uuid))
                ORDER BY driver_id FOR NO KEY UPDATE SKIP LOCKED LOOP
        CONTINUE WHEN trip.version <> (look -> 'trips' -> trip.id::text)::integer;
        heard := greatest(listening, trip.status_since, trip.heard_at,
                          (look -> 'positions' -> trip.driver_id ->> 'heard_at')::timestamptz);
        IF now() < heard + flagfall.seconds(trip.dispatch -> 'silence_s') THEN
            UPDATE trips.trips SET heard_at = heard, deadline_at = trips.silence_next_look(heard, dispatch),
                                   billing = trips.car_looked_at(trip, look -> 'positions' -> trip.driver_id)
            WHERE id = trip.id;
        ELSE
            steps := steps || ((trips.trip_apply(jsonb_build_object('action', 'unassign', 'trip_id', trip.id,
                'reason', 'The driver fell silent.', 'caller', '{"role": "timer"}'::jsonb))).notes #> '{steps,0}');
        END IF;
    END LOOP;
    RETURN flagfall.answer('ok', NULL, CASE WHEN steps <> '{}' THEN
        jsonb_build_object('steps', array_remove(steps, NULL)) END);
END
$$;
