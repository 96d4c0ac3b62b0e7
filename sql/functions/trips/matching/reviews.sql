-- Reviews of held trips, whose drivers may be delayed by other work or by a long wait: next trips, and accepted
-- bookings. A round lists each now and then, and dispatch-svc answers with the driver's arrival as it now stands.

-- Says whether a trip is held.
CREATE OR REPLACE FUNCTION trips.trip_is_held(trip trips.trips) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT trip.status = 'accepted' AND trip.product = 'ride' AND (trip.ready_at IS NOT NULL OR trips.trip_is_behind(trip))
$$;

-- Returns when a trip that is taken or reviewed now is next to be reviewed.
CREATE OR REPLACE FUNCTION trips.review_next_at(dispatch jsonb) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT now() + least(interval '10 s', flagfall.seconds(dispatch -> 'search_s') / 30)
$$;

-- Returns a ride that a locked driver has just taken, with what it follows, when they should arrive, and its first review.
CREATE OR REPLACE FUNCTION trips.trip_held_by(trip trips.trips, taker trips.drivers, offer trips.offers)
RETURNS trips.trips LANGUAGE plpgsql STABLE AS $$
BEGIN
    trip.follows_id := taker.stops #>> '{0,trip_id}';
    trip.paused_until := trips.review_next_at(trip.dispatch);
    IF offer.id IS NOT NULL THEN
        trip.pickup_expected_at := greatest(
            trip.status_since + flagfall.seconds(offer.match -> 'pickup_eta_s'), trip.status_since, trip.ready_at);
    END IF;
    RETURN trip;
END
$$;

-- Returns the trips whose review is due, by the index held_trips_by_review. They include next trips whose drivers have
-- become free since the last review, and which are therefore no longer held.
CREATE OR REPLACE FUNCTION trips.reviews_due() RETURNS SETOF trips.trips LANGUAGE sql STABLE AS $$
    SELECT * FROM trips.trips
    WHERE (status = 'accepted' AND product = 'ride' AND (follows_id IS NOT NULL OR ready_at IS NOT NULL)) IS TRUE
      AND coalesce(paused_until, '-infinity') <= now()
    OFFSET 0
$$;

-- Returns the held trips that are due a review, in the cities that one copy of dispatch-svc leads.
CREATE OR REPLACE FUNCTION trips.trips_to_review(leader text) RETURNS SETOF trips.trips LANGUAGE sql STABLE AS $$
    SELECT * FROM trips.reviews_due() AS trip
    WHERE city IN (SELECT city FROM trips.leases WHERE holder = leader) AND trips.trip_is_held(trip)
$$;

-- Puts off the next review of the trips that a round has `listed`, so that one which gets no verdict does not come up in
-- every round. Those that are no longer held are put off for good.
CREATE OR REPLACE FUNCTION trips.reviews_put_off(listed uuid[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    due record;
BEGIN
    FOR due IN SELECT id, version FROM trips.reviews_due() AS trip WHERE id = ANY (listed) OR NOT trips.trip_is_held(trip) LOOP
        UPDATE trips.trips AS trip
        SET paused_until = CASE WHEN trips.trip_is_held(trip) THEN trips.review_next_at(dispatch) ELSE 'infinity' END
        WHERE id = (SELECT id FROM trips.trips WHERE id = due.id AND version = due.version FOR NO KEY UPDATE SKIP LOCKED);
    END LOOP;
END
$$;

-- Returns what a round is told of a held trip, besides what it is told of any.
CREATE OR REPLACE FUNCTION trips.review_json(trip trips.trips) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object('holder', trip.driver_id, 'version', trip.version,
                              'promised_s', extract(epoch FROM trips.arrival_promised(trip) - now()))
$$;

-- Acts on dispatch-svc's verdict {trip_id, version, arrival_s, give_up}, and returns the note of any step. It waits for
-- no lock: what it passes over comes up again at the next review.
CREATE OR REPLACE FUNCTION trips.review_apply(verdict jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    trip trips.trips;
BEGIN
    SELECT * INTO trip FROM trips.trips WHERE id = flagfall.as_id(verdict ->> 'trip_id') FOR NO KEY UPDATE SKIP LOCKED;
    IF NOT FOUND OR to_jsonb(trip.version) <> verdict -> 'version' OR NOT trips.trip_is_held(trip) THEN
        RETURN NULL;
    END IF;
    -- A driver who cannot be found has no `arrival_s`. Their time stands, unless it has passed.
    UPDATE trips.trips SET pickup_expected_at = greatest(now() + flagfall.seconds(verdict -> 'arrival_s'), now(), ready_at)
    WHERE id = trip.id AND (verdict ? 'arrival_s' OR pickup_expected_at < now());
    RETURN CASE WHEN verdict -> 'give_up' = 'true' THEN trips.held_trip_give_up(trip) END;
END
$$;

-- Takes a locked trip from its late driver, and returns the step's note. The ride before it cannot end without the
-- driver's lock, so a trip that is still held under that lock stays so.
CREATE OR REPLACE FUNCTION trips.held_trip_give_up(trip trips.trips) RETURNS jsonb LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM trips.drivers WHERE id = trip.driver_id FOR NO KEY UPDATE SKIP LOCKED;
    IF NOT FOUND OR NOT trips.trip_is_held(trip) THEN
        RETURN NULL;
    END IF;
    RETURN (trips.trip_apply(jsonb_build_object('action', 'unassign', 'trip_id', trip.id, 'reason', trips.give_up_reason(),
                                                'caller', '{"role": "timer"}'::jsonb))).notes #> '{steps,0}';
END
$$;

-- Returns the reason in the history of a trip that a review took from its driver.
CREATE OR REPLACE FUNCTION trips.give_up_reason() RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT 'The driver was running late, and another car could come much sooner.'
$$;
