-- Judges a command by whichever row of trips.rules fits its action, its caller and the trip's status, and leaves
-- the trip locked. The command names a trip, or else an offer of one. A refusal leaves the trip and its offers as
-- they were. Otherwise offers, stops and the key are written here, and the caller must go on to steps_write().
CREATE OR REPLACE FUNCTION trips.trip_decide(command jsonb) RETURNS trips.verdict LANGUAGE plpgsql AS $$
DECLARE
    first   flagfall.result := CASE WHEN command ? 'idempotency' THEN trips.key_lookup(command) END;
    caller  jsonb := command -> 'caller';
    offer   trips.offers;
    trip    trips.trips;
    rule    trips.rules;
    driver  trips.drivers;
    refusal text;
    hitch   flagfall.result;
    notes   jsonb := '{}';
    holder  text;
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
    IF offer.id IS NULL AND NOT trips.trip_is_for(trip, caller) THEN
        RETURN trips.no_step(flagfall.answer('not_found'));
    END IF;

    SELECT * INTO rule FROM trips.rules
    WHERE action = command ->> 'action' AND actor = caller ->> 'role' AND from_status = trip.status;
    IF NOT FOUND AND offer.id IS NOT NULL THEN
        -- The other losers are queueing for this lock, and there is nothing to make durable.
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
    IF command -> 'version' > '0' OR rule.action = 'unassign' THEN
        hitch := trips.stale_refusal(trip, command);
    END IF;
    IF hitch.outcome IS NULL AND trips.has_driver(trip.status) THEN
        hitch := trips.step_refusal(trip, rule, command);
    END IF;
    IF hitch.outcome IS NOT NULL THEN
        RETURN trips.no_step(hitch);
    END IF;

    IF rule.from_status = 'searching' THEN
        IF rule.to_status = 'accepted' THEN
            driver := trips.driver_lock(coalesce(offer.driver_id, command ->> 'driver_id'), command ? 'driver_seen');
        END IF;
        PERFORM trips.offers_lock(trip.id, driver.id);
        IF offer.id IS NOT NULL THEN
            refusal := (trips.offer_find(command)).refusal;
        END IF;
        IF rule.to_status = 'accepted' THEN
            refusal := coalesce(refusal, trips.driver_refusal(driver, trip, offer), (trips.party_refusal(trip)).outcome);
        END IF;
        IF refusal IS NOT NULL THEN
            RETURN trips.no_step(flagfall.answer(refusal));
        END IF;
        notes := trips.offers_close(trip.id, driver.id, offer.id, 'driver_busy');
    END IF;

    holder := coalesce(driver.id, trip.driver_id);
    trip := trips.trip_moved(trip, rule, driver, offer, command);
    IF holder IS NOT NULL AND trip.status <> 'arrived' THEN
        PERFORM trips.stops_follow(holder, trip, offer);
    END IF;
    -- An offer that was planned around the driver's old stops could break a promise in the new ones.
    IF trip.product <> 'ride' AND trips.has_driver(rule.from_status) AND trip.status <> 'arrived' THEN
        PERFORM trips.offers_lock(NULL, holder);
        notes := trips.offers_close(NULL, holder, NULL, 'stops_changed');
    END IF;
    notes := notes || jsonb_build_object('steps', jsonb_build_array(trips.step_note(trip, rule.action, rule.actor, holder)));
    RETURN ROW(trips.key_store(command, flagfall.answer('ok', trips.trip_json(trip, caller), notes)), trip,
               ROW(trip.id, trip.version, trip.status_since, trip.status, rule.action, rule.actor, caller ->> 'id',
                   holder, command ->> 'reason', offer.match)::trips.events)::trips.verdict;
END
$$;
