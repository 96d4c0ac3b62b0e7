-- Steps that time takes. Each open trip has at most one deadline, in an indexed column that any copy of trip-svc may
-- act on, so none is lost in a crash.

-- Returns when a trip that has just taken its status next needs a timer, or NULL.
CREATE OR REPLACE FUNCTION trips.trip_deadline(trip trips.trips) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN trip.status IN ('accepted', 'arrived') THEN trips.silence_next_check(now(), trip.dispatch)
        WHEN trip.status = 'searching'
        THEN greatest(now(), trip.ready_at) + flagfall.seconds(trip.dispatch -> 'search_s')
        WHEN trip.ride ? 'fare_pending' THEN now()
        WHEN trip.status = 'ordered' THEN now() + flagfall.seconds(trip.ride #> '{delivery,answer_s}')
        WHEN trip.status = 'scheduled'
        THEN greatest(now(), trip.ready_at - flagfall.seconds(
            coalesce(trip.ride #> '{delivery,lead_s}', trip.dispatch -> 'lead_s')))
    END
$$;

-- Expires overdue offers, moves on the overdue trips that have no driver, and deletes old idempotency keys,
-- pickups and homes. Any copy may call it at any moment, since each takes only rows that nobody else has locked.
-- Returns whether there is `more` to do, and `next_ms`, the time until the next offer runs out, if any is pending.
CREATE OR REPLACE FUNCTION trips.deadlines_fire(jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    soonest timestamptz := trips.offers_next_expiry();
    offers  integer := 0;
    due     record;
    steps   jsonb[] := '{}';
BEGIN
    IF soonest <= now() THEN
        steps := trips.reservations_lapse();
        offers := trips.offers_expire();
        soonest := trips.offers_next_expiry();
    END IF;

    -- A driver who is looking at an offer gets the whole window, even past the search's end.
    FOR due IN SELECT trip, id FROM trips.trips AS trip
               WHERE deadline_at <= now() AND NOT trips.has_driver(status) AND trips.is_open(status)
                 AND trips.offers_pending(id, NULL) = '{}'
               LIMIT 200 FOR NO KEY UPDATE SKIP LOCKED LOOP
        CONTINUE WHEN trips.offers_pending(due.id, NULL) <> '{}';
        steps := steps || trips.timer_apply(due.trip);
    END LOOP;

    -- trips.demand_read() prunes each city's pickups. This catches those of removed cities, since no window is longer.
    DELETE FROM trips.recent_pickups WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM trips.recent_pickups WHERE at < now() - interval '1 hour'
        ORDER BY at LIMIT 500 FOR UPDATE SKIP LOCKED));
    PERFORM trips.homes_forget();

    RETURN flagfall.answer('ok',
        jsonb_build_object('more', trips.keys_forget() OR offers = 500 OR cardinality(steps) >= 200,
                           'next_ms', ceil(extract(epoch FROM soonest - clock_timestamp()) * 1000)),
        CASE WHEN offers > 0 OR array_remove(steps, NULL) <> '{}' THEN jsonb_build_object(
            'steps', array_remove(steps, NULL),
            'closed_offers', jsonb_build_object('expired', offers)) END);
END
$$;

-- Closes up to 500 offers that have run out, and returns how many. One that is to a reserved driver waits until
-- trips.reservations_lapse() has ended the reservation.
CREATE OR REPLACE FUNCTION trips.offers_expire() RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    lapsed trips.offers[];
BEGIN
    WITH closed AS (
        UPDATE trips.offers AS offer SET status = 'expired', refusal = 'offer_expired'
        WHERE id = ANY (ARRAY(SELECT id FROM trips.offers AS due WHERE status = 'pending' AND expires_at <= now()
                                AND driver_id IS DISTINCT FROM (SELECT reserved_driver_id FROM trips.trips WHERE id = due.trip_id)
                              ORDER BY expires_at LIMIT 500 FOR UPDATE SKIP LOCKED))
        RETURNING offer)
    SELECT coalesce(array_agg(offer), '{}') INTO lapsed FROM closed;
    INSERT INTO trips.outbox (driver_id, ends_turn) SELECT driver_id, match ->> 'reason' = 'queue' IS TRUE FROM unnest(lapsed);
    PERFORM trips.answer_record(offer, false) FROM unnest(lapsed) AS offer WHERE exclusive;
    RETURN cardinality(lapsed);
END
$$;

-- Returns when the first pending offer runs out, or NULL.
CREATE OR REPLACE FUNCTION trips.offers_next_expiry() RETURNS timestamptz LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT expires_at FROM trips.offers WHERE status = 'pending' ORDER BY expires_at LIMIT 1);
END
$$;

-- Moves on a locked trip whose deadline has come, and returns the step's note. A booking that falls due while its
-- rider has another ride under way is put off for two seconds instead, and has no note.
CREATE OR REPLACE FUNCTION trips.timer_apply(trip trips.trips) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    barred flagfall.result := trips.suspension_refusal(trip);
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

-- Says whether the rider of a booking that has fallen due has no other ride under way. The unique index would say so
-- too, but only after waiting for whoever is changing that other trip, and the timer holds too many locks to wait.
CREATE OR REPLACE FUNCTION trips.booking_can_start(booking uuid) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    rider text := (SELECT rider_id FROM trips.trips WHERE id = booking AND product <> 'delivery');
BEGIN
    IF rider IS NULL THEN
        RETURN true;
    ELSIF NOT pg_try_advisory_xact_lock(hashtextextended('orders of ' || rider, 0)) THEN
        RETURN false;
    END IF;
    RETURN NOT EXISTS (SELECT FROM trips.trips WHERE rider_id = rider AND trips.is_open(status)
                                                 AND status <> 'scheduled' AND product <> 'delivery');
END
$$;

-- Claims the trips whose drivers are due a check that they still report. Each deadline is put off by two seconds, so
-- that other copies leave the trip alone.
CREATE OR REPLACE FUNCTION trips.silent_drivers_claim(jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    claimed jsonb;
BEGIN
    PERFORM flagfall.commit_lazily();
    WITH due AS (
        UPDATE trips.trips SET deadline_at = now() + interval '2 s'
        WHERE id = ANY (ARRAY(SELECT id FROM trips.trips WHERE deadline_at <= now() AND trips.has_driver(status)
                              ORDER BY deadline_at LIMIT 500 FOR NO KEY UPDATE SKIP LOCKED))
        RETURNING id, version, driver_id)
    SELECT jsonb_build_object('trips', jsonb_object_agg(id, version), 'drivers', jsonb_agg(driver_id))
    INTO claimed FROM due;
    RETURN flagfall.answer('ok', claimed);
END
$$;

-- Takes trips away from drivers who have long been silent, and notes the other drivers' positions for the fees. The
-- argument is {trips: {id: version}, positions, partial, epoch}. Silence counts only for the time in which geo-svc
-- was there to hear the driver.
CREATE OR REPLACE FUNCTION trips.silent_drivers_unassign(look jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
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
            UPDATE trips.trips SET heard_at = heard, deadline_at = trips.silence_next_check(heard, dispatch),
                                   billing = trips.billing_after_position_check(trip, look -> 'positions' -> trip.driver_id)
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

-- Returns when next to check on a driver: at the usual interval, or sooner if their silence would run out first.
CREATE OR REPLACE FUNCTION trips.silence_next_check(heard_at timestamptz, dispatch jsonb)
RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT least(heard_at + flagfall.seconds(dispatch -> 'silence_s'), now() + trips.position_check_interval())
$$;
