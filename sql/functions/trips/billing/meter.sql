-- Fares that depend on the way that was driven. geo-svc measures the trail, trip-svc prices that reading with
-- fares/metered_fare.c, and these functions ask for it and store the result.

-- Says whether a trip's fare depends on its trail. A metered ride's does. So does that of any other ride whose car
-- was not seen at both ends, since it may have ended early; and where the car is now says nothing of a drop-off that
-- was earlier. A delivery needs no meter, because its code shows that it went all the way.
CREATE OR REPLACE FUNCTION trips.needs_meter(trip trips.trips, command jsonb) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT command -> 'as_quoted' IS DISTINCT FROM 'true' AND (trip.ride ->> 'pricing' = 'metered' OR (
        trip.product <> 'delivery' AND trip.billing ? 'car'
        AND (trip.billing ->> 'car' = 'tracked' OR trip.billing ? 'dropped_off_at'
             OR trips.car_is_at(command -> 'car', trip.ride -> 'dropoff') IS NOT true))) IS true
$$;

-- Returns a trip whose meter stops at the time that `complete` gives, since an outage or a lost network may have held
-- that call up. A time outside the ride comes from a wrong clock, and one in the last seconds says nothing new, so
-- both are ignored.
CREATE OR REPLACE FUNCTION trips.trip_dropped_off(trip trips.trips, at timestamptz)
RETURNS trips.trips LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF trip.status = 'in_progress' AND at BETWEEN trip.status_since AND now() - interval '5 s' THEN
        trip.billing := trip.billing || jsonb_build_object('dropped_off_at', flagfall.rfc3339(at));
    END IF;
    RETURN trip;
END
$$;

-- Returns what geo-svc needs to measure a trip that has started: whose fixes, from when to when, and what was booked.
CREATE OR REPLACE FUNCTION trips.trail_span(trip trips.trips) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
        'driver_id', trip.driver_id, 'city', trip.city, 'from', flagfall.rfc3339(at),
        'to', flagfall.rfc3339(CASE WHEN trip.status = 'in_progress' THEN now() ELSE trip.status_since END),
        'dropped_off_at', trip.billing -> 'dropped_off_at',
        'ride', jsonb_build_object('pickup', trip.ride -> 'pickup', 'dropoff', trip.ride -> 'dropoff',
                                   'distance_m', trip.ride -> 'distance_m', 'duration_s', trip.ride -> 'duration_s'))
    FROM trips.events WHERE trip_id = trip.id AND status = 'in_progress'
$$;

-- Returns the span of the trail of one of the caller's trips.
CREATE OR REPLACE FUNCTION trips.trail_find(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    trip trips.trips;
    span jsonb;
BEGIN
    trip := trips.trip_find(command);
    IF trip.id IS NULL THEN
        RETURN flagfall.answer('not_found');
    END IF;
    span := trips.trail_span(trip);
    RETURN CASE WHEN span IS NULL THEN flagfall.refuse('wrong_status', 'The trip has not started.')
                ELSE flagfall.answer('ok', span) END;
END
$$;

-- Returns what metered_fare() needs to know of a trip. None of it changes once the ride has started, so the trip need
-- not stay locked while its trail is measured.
CREATE OR REPLACE FUNCTION trips.fare_basis(trip trips.trips) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object('ride', trip.ride, 'billing', trip.billing, 'fare_lines', trip.fare_lines)
$$;

-- Returns a trip with the `fare` that metered_fare() gave its reading. One without lines means that the booked fare
-- stands.
CREATE OR REPLACE FUNCTION trips.trip_metered(trip trips.trips, reading jsonb)
RETURNS trips.trips LANGUAGE plpgsql STABLE AS $$
DECLARE
    metered jsonb := reading -> 'fare';
BEGIN
    -- The receipt does not always show this, and trips.timed_rides() must know.
    IF (reading ->> 'short_m')::float8 > @AT_PLACE_M@ THEN
        trip.billing := trip.billing || '{"ended_elsewhere": true}';
    END IF;
    IF NOT metered ? 'lines' THEN
        RETURN trip;
    END IF;
    -- The reading is on its way to the receipt, and trips.steps_write() does not keep it in the billing.
    trip.billing := trip.billing || jsonb_build_object('meter', metered -> 'meter' || jsonb_build_object(
        'booked_fare', CASE WHEN metered -> 'meter' ? 'booked_m' THEN trip.fare END));
    trip.fare_lines := ARRAY(SELECT line FROM jsonb_populate_recordset(NULL::trips.fare_line, metered -> 'lines') AS line);
    RETURN trips.trip_totaled(trip);
END
$$;

-- Claims a completed trip whose fare awaits its trail, and returns the trail's span. Its deadline is put off by a
-- second, so that other copies leave it alone.
CREATE OR REPLACE FUNCTION trips.pending_fare_claim(jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    trip trips.trips;
BEGIN
    PERFORM flagfall.commit_lazily();
    UPDATE trips.trips SET deadline_at = now() + interval '1 s'
    WHERE id = (SELECT id FROM trips.trips WHERE deadline_at <= now() AND ride ? 'fare_pending'
                ORDER BY deadline_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
    RETURNING * INTO trip;
    IF NOT FOUND THEN
        RETURN flagfall.answer('not_found');
    END IF;
    RETURN flagfall.answer('ok', trips.trail_span(trip), jsonb_build_object(
        'command', jsonb_build_object('trip_id', trip.id), 'basis', trips.fare_basis(trip)));
END
$$;

-- Settles a pending fare by its `meter`, as one more step of the trip. Fixes may still be on their way, from a copy
-- of geo-svc that did not answer or from a phone that has just got through, so a doubtful reading first waits for
-- them. That wait does not begin while geo-svc is refusing reports, for up to ten minutes.
CREATE OR REPLACE FUNCTION trips.pending_fare_settle(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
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
        trip.id, trip.version, clock_timestamp(), trip.status, 'settle', 'timer', NULL, trip.driver_id,
        NULL, NULL, NULL)::trips.events]);
    RETURN flagfall.answer('ok', NULL, jsonb_build_object(
        'steps', jsonb_build_array(trips.step_note(trip, 'settle', 'timer', trip.driver_id))));
END
$$;
