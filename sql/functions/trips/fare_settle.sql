-- Settles a pending fare by its `meter`, as one more step of the trip. Fixes may still be on their way, from a
-- silent copy of geo-svc or a phone that has just got through, so a doubtful reading first waits for them.
-- The wait does not begin while geo-svc is refusing reports, for up to ten minutes.
CREATE OR REPLACE FUNCTION trips.fare_settle(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    trip      trips.trips;
    has_gap   boolean := 'true' IN (command #> '{meter,is_partial}', command #> '{meter,ends_silent}');
    wait      interval := CASE WHEN command ? 'copy_is_silent' THEN '30 s' WHEN has_gap THEN '10 s' ELSE '0' END;
    first_try timestamptz;
BEGIN
    SELECT * INTO trip FROM trips.trips WHERE id = (command ->> 'trip_id')::uuid AND ride ? 'fare_pending' FOR NO KEY UPDATE;
    IF NOT FOUND OR (has_gap AND command #> '{meter,takes_fixes}' = 'false'
                     AND now() < trip.status_since + interval '10 minutes') THEN
        RETURN flagfall.answer('ok');
    END IF;
    first_try := coalesce((trip.billing ->> 'first_read_at')::timestamptz, now());
    IF now() < first_try + wait THEN
        UPDATE trips.trips SET billing = billing || jsonb_build_object('first_read_at', first_try) WHERE id = trip.id;
        RETURN flagfall.answer('ok');
    END IF;
    trip.ride := trip.ride - 'fare_pending';
    trip.billing := trip.billing - 'first_read_at';
    trip := trips.trip_metered(trip, command -> 'meter');
    trip.version := trip.version + 1;
    trip.deadline_at := NULL;
    PERFORM trips.steps_write(ARRAY[trip], ARRAY[ROW(
        trip.id, trip.version, clock_timestamp(), trip.status, 'settle', 'timer', NULL, trip.driver_id, NULL, NULL)::trips.events]);
    RETURN flagfall.answer('ok', NULL, jsonb_build_object(
        'steps', jsonb_build_array(trips.step_note(trip, 'settle', 'timer', trip.driver_id))));
END
$$;
