-- Moves on a locked trip whose deadline has come, and returns the step's note. A booking that falls
-- due while its rider has a ride under way waits, and has no note.
CREATE OR REPLACE FUNCTION trips.timer_apply(trip trips.trips) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    barred flagfall.result := trips.party_refusal(trip);
    action text := CASE WHEN barred.outcome IS NOT NULL THEN 'cancel'
                        WHEN trip.status = 'scheduled' THEN 'release' ELSE 'expire' END;
BEGIN
    IF action <> 'release' OR trips.booking_can_start(trip.id) THEN
        BEGIN
            RETURN (trips.trip_apply(jsonb_build_object(
                'action', action, 'trip_id', trip.id, 'reason', barred.body -> 'detail',
                'caller', '{"role": "timer"}'::jsonb))).notes #> '{steps,0}';
        EXCEPTION WHEN unique_violation THEN
            NULL; -- The rider has asked for a ride this very moment.
        END;
    END IF;
    UPDATE trips.trips SET deadline_at = now() + interval '2 s' WHERE id = trip.id;
    RETURN NULL;
END
$$;
