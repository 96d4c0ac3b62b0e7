-- Reserving a driver for a ride that is booked ahead, and ending that reservation. Both are steps in the trip's
-- history, but they leave its status and its deadline as they are.

-- Returns the action of trips.rules that a command means for this trip. On a booking, `assign` reserves a driver, and
-- `unassign` and the driver's `cancel` only end the reservation.
CREATE OR REPLACE FUNCTION trips.action_meant(trip trips.trips, command jsonb) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN command ->> 'action' = 'assign' AND trips.is_reservable(trip) THEN 'reserve'
        WHEN trip.reserved_driver_id IS NOT NULL AND (command ->> 'action' = 'unassign'
             OR (command ->> 'action' = 'cancel' AND command #>> '{caller,role}' = 'driver')) THEN 'unreserve'
        ELSE command ->> 'action' END
$$;

-- Says whether a trip is a booking that can be given a driver now. One that takes bids cannot, as its rider chooses.
CREATE OR REPLACE FUNCTION trips.is_reservable(trip trips.trips) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT trip.status = 'scheduled' AND trip.product = 'ride' AND NOT trip.ride ? 'bidding'
$$;

-- Says whether a driver may know of a booking and ask for it.
CREATE OR REPLACE FUNCTION trips.booking_is_open_to(trip trips.trips, driver text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (trips.is_reservable(trip) AND NOT trips.is_suspended(trip.rider_id)
            AND driver <> ALL (trips.trip_excluded_drivers(trip.id))) IS TRUE;
END
$$;

-- Judges the step `reserve` of a locked booking. The driver's lock decides a race between two of their claims.
CREATE OR REPLACE FUNCTION trips.reserve_decide(trip trips.trips, rule trips.rules, command jsonb)
RETURNS trips.verdict LANGUAGE plpgsql AS $$
DECLARE
    driver  trips.drivers;
    refusal flagfall.result;
BEGIN
    IF trip.reserved_driver_id IS NOT NULL THEN
        RETURN trips.no_step(flagfall.answer('booking_taken'));
    END IF;
    driver := trips.driver_lock(coalesce(command ->> 'driver_id', command #>> '{caller,id}'),
                                rule.actor = 'driver' OR command ? 'driver_seen');
    refusal := trips.reservation_refusal(trip, rule, driver);
    IF refusal.outcome IS NOT NULL THEN
        RETURN trips.no_step(refusal);
    END IF;
    trip.reserved_driver_id := driver.id;
    trip.version := trip.version + 1;
    RETURN trips.step_verdict(trip, rule, command, driver.id, clock_timestamp(), NULL, '{}');
END
$$;

-- Returns why a locked driver cannot hold a booking, or a NULL outcome. They need be neither online nor free now.
CREATE OR REPLACE FUNCTION trips.reservation_refusal(trip trips.trips, rule trips.rules, driver trips.drivers)
RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT CASE
        -- A low rating may have been given while the claim waited for the driver's lock.
        WHEN rule.actor = 'driver' AND trips.are_separated(trip.rider_id, driver.id) THEN flagfall.answer('not_found')
        WHEN driver.id IS NULL OR driver.id = trip.rider_id OR trips.is_suspended(driver.id)
        THEN flagfall.refuse('driver_unavailable', 'The driver is unknown or suspended, or is the rider.')
        WHEN NOT trips.vehicle_meets(trips.vehicle_of(driver), trip.ride -> 'needs') THEN flagfall.answer('vehicle_unsuitable')
        WHEN (SELECT count(*) >= 20 FROM trips.reservations_of(driver.id))
        THEN flagfall.refuse('limit_reached', 'The driver holds 20 bookings.')
        WHEN trips.booking_clashes(trip, driver.id) THEN flagfall.answer('bookings_overlap')
        ELSE trips.suspension_refusal(trip) END
$$;

-- Returns the bookings that a driver holds. It returns a table so that PostgreSQL can plan it into the query that
-- calls it.
CREATE OR REPLACE FUNCTION trips.reservations_of(driver text) RETURNS SETOF trips.trips LANGUAGE sql STABLE AS $$
    SELECT * FROM trips.trips WHERE reserved_driver_id = driver AND trips.is_open(status)
$$;

-- Says whether a booking overlaps one that a driver holds, or one that they have accepted and not yet finished.
CREATE OR REPLACE FUNCTION trips.booking_clashes(trip trips.trips, driver text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM trips.reservations_of(driver) AS held WHERE trips.bookings_overlap(trip, held))
        OR EXISTS (SELECT FROM trips.trips AS taken WHERE driver_id = driver AND trips.has_driver(status)
                                                      AND ride ? 'pickup_at' AND trips.bookings_overlap(trip, taken));
END
$$;

-- Says whether one car could serve two bookings in neither order.
CREATE OR REPLACE FUNCTION trips.bookings_overlap(one trips.trips, other trips.trips) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT trips.earliest_pickup_after(one, other.ride -> 'pickup') > other.ready_at
       AND trips.earliest_pickup_after(other, one.ride -> 'pickup') > one.ready_at
$$;

-- Returns when a car can be counted on to reach a place after serving a booking. Nobody knows the traffic of a day so
-- far ahead, so it allows a quarter of an hour, and 25 km/h along the straight line.
CREATE OR REPLACE FUNCTION trips.earliest_pickup_after(booking trips.trips, place jsonb)
RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT booking.ready_at + flagfall.seconds(booking.ride -> 'duration_s') + interval '15 minutes'
        + flagfall.distance_m(booking.ride -> 'dropoff', place) / 25000 * interval '1 hour'
$$;

-- Judges the step `unreserve` of a locked booking, and withdraws any offer of it that its driver could still accept.
CREATE OR REPLACE FUNCTION trips.unreserve_decide(trip trips.trips, rule trips.rules, command jsonb)
RETURNS trips.verdict LANGUAGE plpgsql AS $$
DECLARE
    holder text := trip.reserved_driver_id;
    notes  jsonb := trips.offers_withdraw(ARRAY(
        SELECT id FROM trips.offers WHERE driver_id = holder AND trip_id = trip.id AND status = 'pending' AND expires_at > now()));
BEGIN
    trip.reserved_driver_id := NULL;
    trip.version := trip.version + 1;
    trip.paused_until := NULL; -- Another driver may have to set off sooner.
    RETURN trips.step_verdict(trip, rule, command, holder, clock_timestamp(), NULL, notes);
END
$$;

-- Ends the reservations of these bookings, for a reason that only operators see. Returns the steps' notes.
CREATE OR REPLACE FUNCTION trips.reservations_end(bookings uuid[], reason text, caller jsonb = '{"role": "timer"}')
RETURNS jsonb[] LANGUAGE plpgsql AS $$
BEGIN
    RETURN array_remove(ARRAY(
        SELECT (trips.trip_apply(jsonb_build_object(
            'action', 'unreserve', 'trip_id', id, 'reason', reason, 'caller', caller))).notes #> '{steps,0}'
        FROM unnest(bookings) AS id), NULL);
END
$$;

-- Ends the reservations whose drivers have let the offer run out, and returns the steps' notes. It passes over a trip
-- that is locked, whose offer then stays pending until the next call.
CREATE OR REPLACE FUNCTION trips.reservations_lapse() RETURNS jsonb[] LANGUAGE plpgsql AS $$
BEGIN
    RETURN trips.reservations_end(ARRAY(
        SELECT held.id FROM trips.offers AS offer, LATERAL (
            SELECT id FROM trips.trips WHERE id = offer.trip_id AND reserved_driver_id = offer.driver_id
            FOR NO KEY UPDATE SKIP LOCKED) AS held
        WHERE status = 'pending' AND expires_at <= now() ORDER BY expires_at LIMIT 500), 'The driver let the offer run out.');
END
$$;

-- As trips.driver_lock(), for a change that may end the driver's reservations. Trips are locked before drivers, so it
-- takes their bookings first.
CREATE OR REPLACE FUNCTION trips.driver_lock_with_bookings(driver text, is_real boolean)
RETURNS trips.drivers LANGUAGE plpgsql AS $$
BEGIN
    PERFORM trips.reservations_lock(driver);
    RETURN trips.driver_lock(driver, is_real);
END
$$;

-- Locks and returns the bookings that a driver holds.
CREATE OR REPLACE FUNCTION trips.reservations_lock(driver text) RETURNS SETOF trips.trips LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY SELECT * FROM trips.trips WHERE reserved_driver_id = driver AND trips.is_open(status)
                 ORDER BY ready_at, id FOR NO KEY UPDATE;
END
$$;
