-- Moves on a locked trip whose deadline has come, and returns the step's note. A booking that falls
-- due while its rider has a ride under way waits, and has no note.
CREATE OR REPLACE FUNCTION trips.timer_apply(due uuid, due_status text) RETURNS jsonb LANGUAGE plpgsql AS $$
BEGIN
    IF due_status <> 'scheduled' OR trips.booking_can_start(due) THEN
        BEGIN
            RETURN (trips.trip_apply(jsonb_build_object(
                'action', (SELECT action FROM trips.rules WHERE actor = 'timer' AND from_status = due_status),
                'trip_id', due, 'caller', '{"role": "timer"}'::jsonb))).notes #> '{steps,0}';
        EXCEPTION WHEN unique_violation THEN
            NULL; -- The rider has asked for a ride this very moment.
        END;
    END IF;
    UPDATE trips.trips SET deadline_at = now() + interval '2 s' WHERE id = due;
    RETURN NULL;
END
$$;
