-- Applying a step: the one way in which a trip's status changes. The rows of trips.rules say who may take which step
-- from which status. trips.trip_decide() judges one command, and trips.steps_write() stores the outcome of one or of
-- many.

-- Takes one step of a trip, or refuses it.
CREATE OR REPLACE FUNCTION trips.trip_apply(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    verdict trips.verdict := trips.trip_decide(command);
BEGIN
    IF (verdict.event).trip_id IS NOT NULL THEN
        PERFORM trips.steps_write(ARRAY[verdict.trip], ARRAY[verdict.event]);
    END IF;
    RETURN verdict.result;
END
$$;

-- Takes several steps, which share their writes and one commit.
-- A batch holds several trips at once, which is against the usual order of locks, so it waits at most 2 ms for one.
-- If that is not enough, or two steps are of one trip, or anything else fails, nothing is kept, and each caller is told
-- to send its step again alone. Setting synchronous_commit here undoes, on return, any one step's call of
-- flagfall.commit_lazily().
CREATE OR REPLACE FUNCTION trips.trip_apply_batch(batch jsonb)
RETURNS flagfall.result LANGUAGE plpgsql SET lock_timeout = '2ms' SET synchronous_commit = on AS $$
DECLARE
    size   integer := jsonb_array_length(batch -> 'commands');
    answer jsonb;
    moved  trips.trips[];
    events trips.events[];
BEGIN
    SELECT jsonb_build_array(array_agg((result).outcome), array_agg((result).body::text), array_agg((result).notes::text)),
           array_agg(trip) FILTER (WHERE (event).trip_id IS NOT NULL),
           array_agg(event) FILTER (WHERE (event).trip_id IS NOT NULL)
    INTO answer, moved, events
    FROM jsonb_array_elements(batch -> 'commands') AS command, trips.trip_decide(command);
    PERFORM trips.steps_write(moved, events);
    RETURN flagfall.answer('ok', answer);
EXCEPTION WHEN OTHERS THEN
    RETURN flagfall.answer('ok', jsonb_build_array(
        array_fill('accepted'::text, ARRAY[size]), NULL, array_fill('{"alone": true}'::text, ARRAY[size])));
END
$$;

-- Judges a command by the row of trips.rules that fits its action, its caller and the trip's status, and leaves the
-- trip locked. The command names a trip, or else an offer of one.
-- A refusal leaves the trip and its offers as they were. Otherwise the offers, the driver's stops and the idempotency
-- key are written here, and the caller must pass the verdict's trip and event to trips.steps_write().
CREATE OR REPLACE FUNCTION trips.trip_decide(command jsonb) RETURNS trips.verdict LANGUAGE plpgsql AS $$
DECLARE
    first   flagfall.result := CASE WHEN command ? 'idempotency' THEN trips.key_lookup(command) END;
    caller  jsonb := command -> 'caller';
    offer   trips.offers;
    trip    trips.trips;
    meant   text;
    rule    trips.rules;
    driver  trips.drivers;
    problem text;
    refusal flagfall.result;
    notes   jsonb := '{}';
    holder  text; -- the driver who gets the trip by this step, or who had it until now
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN trips.no_step(first);
    END IF;

    IF command ? 'offer_id' THEN
        offer := trips.offer_find(command);
        IF offer.refusal IS NOT NULL THEN
            RETURN trips.no_step(flagfall.answer(offer.refusal));
        END IF;
    END IF;
    -- This lock decides a race: whoever gets it second sees the status that the first left.
    SELECT * INTO trip FROM trips.trips
    WHERE id = coalesce(offer.trip_id, flagfall.as_id(command ->> 'trip_id')) FOR NO KEY UPDATE;
    IF offer.id IS NULL AND NOT trips.trip_is_visible_to(trip, caller)
       AND NOT (command ->> 'action' = 'reserve' AND trips.booking_is_open_to(trip, caller ->> 'id')) THEN
        RETURN trips.no_step(flagfall.answer('not_found'));
    END IF;

    meant := trips.action_meant(trip, command);
    SELECT * INTO rule FROM trips.rules WHERE action = meant AND actor = caller ->> 'role' AND from_status = trip.status;
    IF NOT FOUND AND offer.id IS NOT NULL THEN
        -- This driver lost the race. The other losers are queueing for the lock, so do not keep them waiting for the disk.
        PERFORM flagfall.commit_lazily();
        RETURN trips.no_step(flagfall.answer((trips.offer_find(command)).refusal));
    ELSIF NOT FOUND THEN
        RETURN trips.no_step(flagfall.refuse(
            'illegal_transition', format('The trip is %s.', replace(trip.status, '_', ' '))));
    ELSIF rule.action = 'undeliverable' AND trip.product <> 'delivery' THEN
        RETURN trips.no_step(flagfall.refuse('illegal_transition', 'The trip is not a delivery.'));
    ELSIF rule.wait IS NOT NULL AND now() < trips.trip_wait_end(trip, rule) THEN
        RETURN trips.no_step(flagfall.refuse(
            'too_early', format('The wait ends at %s.', flagfall.rfc3339(trips.trip_wait_end(trip, rule)))));
    ELSIF rule.action = 'accept' AND (command ? 'amount' OR trip.ride ? 'bidding') THEN
        RETURN trips.no_step(trips.offer_bid(trip, command));
    END IF;
    IF command ? 'dropped_off_at' THEN
        trip := trips.trip_dropped_off(trip, (command ->> 'dropped_off_at')::timestamptz);
    END IF;
    IF command -> 'version' > '0' OR command ->> 'action' = 'unassign' THEN
        refusal := trips.stale_refusal(trip, command);
    END IF;
    IF refusal.outcome IS NULL AND trips.has_driver(trip.status) THEN
        refusal := trips.step_refusal(trip, rule, command);
    END IF;
    IF refusal.outcome IS NOT NULL THEN
        RETURN trips.no_step(refusal);
    ELSIF rule.action = 'reserve' THEN
        RETURN trips.reserve_decide(trip, rule, command);
    ELSIF rule.action = 'unreserve' THEN
        RETURN trips.unreserve_decide(trip, rule, command);
    END IF;

    IF rule.from_status = 'searching' THEN
        IF rule.to_status = 'accepted' THEN
            driver := trips.driver_lock(coalesce(offer.driver_id, command ->> 'driver_id'), command ? 'driver_seen');
        END IF;
        -- The offer of a next trip is an ordinary one once the ride before it has ended.
        IF offer.stops_version IS NOT NULL AND trip.product = 'ride' AND driver.stops = '[]' THEN
            offer.stops := NULL;
            offer.stops_version := NULL;
        END IF;
        PERFORM trips.offers_lock(trip.id, driver.id);
        IF offer.id IS NOT NULL THEN
            problem := (trips.offer_find(command)).refusal;
        END IF;
        IF rule.to_status = 'accepted' THEN
            problem := coalesce(problem, trips.driver_refusal(driver, trip, offer), (trips.suspension_refusal(trip)).outcome);
        END IF;
        IF problem IS NOT NULL THEN
            RETURN trips.no_step(flagfall.answer(problem));
        END IF;
        notes := trips.offers_close(trip.id, driver.id, offer.id, 'driver_busy');
        IF offer.exclusive THEN
            PERFORM trips.answer_record(offer, true);
        END IF;
    END IF;

    IF trip.reserved_driver_id IS NOT NULL THEN
        INSERT INTO trips.outbox (driver_id) VALUES (trip.reserved_driver_id); -- This wakes their stream.
    END IF;
    holder := coalesce(driver.id, trip.driver_id);
    trip := trips.trip_after_step(trip, rule, driver, offer, command);
    IF holder IS NOT NULL AND trip.status <> 'arrived' THEN
        PERFORM trips.stops_update(holder, trip, rule, offer);
    END IF;
    -- An offer that was planned around the driver's old stops could break a promise in the new ones.
    IF trip.product <> 'ride' AND trips.has_driver(rule.from_status) AND trip.status <> 'arrived' THEN
        PERFORM trips.offers_lock(NULL, holder);
        notes := trips.offers_close(NULL, holder, NULL, 'stops_changed');
    END IF;
    RETURN trips.step_verdict(trip, rule, command, holder, trip.status_since, offer.match, notes);
END
$$;

-- Makes the verdict of a step that is taken, from the trip as it leaves it, and stores the answer under the command's
-- idempotency key. `holder` is the driver whom the step concerns, and `match` says why they were chosen.
CREATE OR REPLACE FUNCTION trips.step_verdict(
    trip trips.trips, rule trips.rules, command jsonb, holder text, at timestamptz, match jsonb, notes jsonb)
RETURNS trips.verdict LANGUAGE plpgsql AS $$
BEGIN
    notes := notes || jsonb_build_object('steps', jsonb_build_array(trips.step_note(trip, rule.action, rule.actor, holder)));
    RETURN ROW(trips.key_store(command, flagfall.answer('ok', trips.trip_json(trip, command -> 'caller'), notes)), trip,
               ROW(trip.id, trip.version, at, trip.status, rule.action, rule.actor, command #>> '{caller,id}',
                   holder, command ->> 'reason', match,
                   CASE WHEN trip.status = 'accepted' THEN trip.follows_id END)::trips.events)::trips.verdict;
END
$$;

-- Makes a verdict that has an answer but nothing to write: a refusal, or the replay of an earlier answer.
CREATE OR REPLACE FUNCTION trips.no_step(result flagfall.result) RETURNS trips.verdict LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(result, NULL, NULL)::trips.verdict
$$;

-- Returns a trip as a step leaves it. `taker` is the driver who gets the trip by this step, if anybody does, and
-- `offer` is the offer by which they get it, if there is one.
CREATE OR REPLACE FUNCTION trips.trip_after_step(
    trip trips.trips, rule trips.rules, taker trips.drivers, offer trips.offers, command jsonb)
RETURNS trips.trips LANGUAGE plpgsql AS $$
DECLARE
    car text := trips.car_evidence(trip, rule, offer, command);
BEGIN
    IF trip.product <> 'ride' THEN
        trip := trips.trip_with_promises(trip, rule.to_status, offer, command);
    END IF;
    IF trip.billing ? 'varies' OR rule.to_status = 'canceled' OR command ? 'meter' THEN
        trip := trips.trip_billed_for_step(trip, rule, offer, command);
    END IF;
    IF car IS NULL THEN
        trip.billing := trip.billing - '{car, heads_away, set_off_m}'::text[];
    ELSIF car IS DISTINCT FROM trip.billing ->> 'car' THEN
        trip.billing := trip.billing || jsonb_build_object('car', car);
    END IF;
    trip.status := rule.to_status;
    trip.version := trip.version + 1;
    trip.status_since := clock_timestamp();
    trip.deadline_at := trips.trip_deadline(trip);
    trip.pickup_expected_at := NULL;
    IF taker.id IS NOT NULL THEN
        trip.driver_id := taker.id;
        trip.vehicle := trips.vehicle_of(taker);
        trip.reserved_driver_id := NULL;
        IF trip.product = 'ride' AND (taker.stops <> '[]' OR trip.ready_at IS NOT NULL) THEN
            trip := trips.trip_held_by(trip, taker, offer);
        END IF;
    ELSIF trip.status = 'searching' THEN
        trip.driver_id := NULL;
        trip.vehicle := NULL;
        trip.wrong_codes := NULL;
        trip.follows_id := NULL;
        trip.paused_until := NULL;
    END IF;
    RETURN trip;
END
$$;

-- Stores trips as their steps have left them, with their events and any receipts, and puts their drivers into the
-- outbox. An event's key is its trip's new version, so no two steps can start from the same version.
-- Hash and merge joins are off because either would read the whole table, by a plan kept from when the table was
-- small.
CREATE OR REPLACE FUNCTION trips.steps_write(moved trips.trips[], events trips.events[])
RETURNS void LANGUAGE plpgsql SET enable_hashjoin = off SET enable_mergejoin = off AS $$
BEGIN
    WITH stored AS (
        UPDATE trips.trips
        SET (status, version, status_since, heard_at, deadline_at, driver_id, vehicle, wrong_codes,
             reserved_driver_id, paused_until, follows_id, pickup_expected_at,
             ready_at, pickup_by, dropoff_by, ride, billing, fare, discount, waiting_fee, cancellation_fee, fare_lines)
          = (new.status, new.version, new.status_since, NULL, new.deadline_at, new.driver_id, new.vehicle, new.wrong_codes,
             new.reserved_driver_id, new.paused_until, new.follows_id, new.pickup_expected_at,
             new.ready_at, new.pickup_by, new.dropoff_by, new.ride,
             CASE WHEN new.billing ? 'meter' THEN new.billing - 'meter' ELSE new.billing END, new.fare, new.discount,
             new.waiting_fee, new.cancellation_fee, CASE WHEN trips.is_final(new) THEN '{}' ELSE new.fare_lines END)
        FROM unnest(moved) AS new WHERE trips.id = new.id
    ), told AS (
        INSERT INTO trips.outbox (driver_id, ends_turn)
        SELECT driver_id, trips.step_ends_turn(event) FROM unnest(events) AS event WHERE driver_id IS NOT NULL
    )
    INSERT INTO trips.events SELECT * FROM unnest(events);
    IF EXISTS (SELECT FROM unnest(events) WHERE NOT trips.is_open(status)) THEN
        PERFORM trips.receipts_issue(moved);
    END IF;
END
$$;

-- Says whether a step uses up its driver's place in any queue: they have a fare, or have lost a trip by their own doing.
CREATE OR REPLACE FUNCTION trips.step_ends_turn(event trips.events) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT event.status = 'in_progress' OR (
        event.status = 'searching' AND event.actor <> 'operator' AND event.action <> 'unreserve'
        AND (event.actor <> 'timer' OR event.reason IS DISTINCT FROM trips.give_up_reason()))
$$;

-- Returns the word for what a step did: the status that it led to, unless it changed only a reservation.
CREATE OR REPLACE FUNCTION trips.step_name(action text, status text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE action WHEN 'reserve' THEN 'reserved' WHEN 'unreserve' THEN 'unreserved' ELSE status END
$$;

-- Describes a step for trip-svc's metrics and log. `driver` is given apart, since the step may have taken them off
-- the trip. Every value is text, because that is the cheapest kind of object to build.
CREATE OR REPLACE FUNCTION trips.step_note(trip trips.trips, action text, actor text, driver text)
RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_object('{trip_id, action, actor, city, rider_id, driver_id, merchant_id, outcome, waited_s}', ARRAY[
        trip.id::text, action, actor, trip.city, trip.rider_id, driver, trip.merchant_id,
        CASE WHEN trip.version = 1 THEN 'requested' WHEN action = 'release' THEN 'released' WHEN action = 'settle' THEN 'settled'
             WHEN trip.status = 'searching' AND action <> 'unreserve' THEN 'reopened'
             ELSE trips.step_name(action, trip.status) END,
        CASE WHEN trip.version = 2 AND trip.status = 'accepted'
             THEN extract(epoch FROM trip.status_since - trip.created_at)::text END])
$$;
