-- Reasons to refuse a step that trips.rules allows. Each function returns a NULL outcome to let the step go on.

-- Checks a step of a locked trip that has a driver: its turn, its code, the car's position and the room in the car.
-- The outcome `accepted` is not a refusal. It asks trip-svc to measure the trail that the body describes, price it,
-- and send the same command again with the result as `meter`.
CREATE OR REPLACE FUNCTION trips.step_refusal(trip trips.trips, rule trips.rules, command jsonb)
RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    refusal flagfall.result;
    driver  trips.drivers;
BEGIN
    -- An operator who dates the drop-off before the start has mistyped it. From a driver such a time is ignored
    -- instead, so that a wrong clock strands nobody.
    IF rule.actor = 'operator' AND (command ->> 'dropped_off_at')::timestamptz < trip.status_since THEN
        RETURN flagfall.invalid_field('dropped_off_at', 'is before the ride started');
    ELSIF rule.action = 'arrive' AND trips.trip_is_behind(trip) THEN
        RETURN flagfall.refuse('driver_busy', 'This is the driver''s next trip. The ride in progress must end first.');
    END IF;
    IF trip.code IS NOT NULL AND trip.product = ANY (rule.code_for) THEN
        refusal := trips.code_refusal(trip, command ->> 'code');
    END IF;
    IF refusal.outcome IS NULL AND command ? 'car' THEN
        refusal := trips.position_refusal(trip, rule, command -> 'car');
    END IF;
    IF refusal.outcome IS NOT NULL THEN
        RETURN refusal;
    ELSIF rule.to_status = 'completed' AND NOT command ? 'meter' AND trips.needs_meter(trip, command) THEN
        RETURN flagfall.answer('accepted', trips.trail_span(trip), jsonb_build_object('meter', trips.fare_basis(trip)));
    ELSIF rule.to_status = 'in_progress' AND trip.product <> 'ride' THEN
        -- A driver may take stops out of turn, but not so as to leave no room for somebody.
        driver := trips.driver_lock(trip.driver_id, false);
        IF NOT trips.stops_fit(trips.stops_without(driver.stops, trip.id, true), driver) THEN
            RETURN flagfall.refuse('vehicle_full', 'There is no room for this pickup before the stops ahead of it.');
        END IF;
    END IF;
    RETURN NULL;
END
$$;

-- Refuses a command that was meant for the trip as it was a moment ago. Besides a wrong `version` or `driver_id`,
-- that includes an operator's `unassign` that names no driver, just after one driver has replaced another: the
-- operator cannot have meant the new one, unless they made that change themselves.
CREATE OR REPLACE FUNCTION trips.stale_refusal(trip trips.trips, command jsonb)
RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF (command -> 'version')::bigint NOT IN (0, trip.version) THEN
        RETURN flagfall.refuse('trip_changed', format('The trip is at version %s.', trip.version));
    ELSIF command ->> 'action' <> 'unassign' OR command #>> '{caller,role}' <> 'operator' THEN
        RETURN NULL;
    ELSIF command ->> 'driver_id' <> coalesce(trip.driver_id, trip.reserved_driver_id) THEN
        RETURN flagfall.refuse('trip_changed', 'The trip has another driver now.');
    ELSIF command -> 'version' = '0' AND NOT command ? 'driver_id' AND trip.status = 'accepted'
          AND trip.status_since > now() - interval '10 s' AND (
              SELECT count(*) > 1 AND NOT bool_or(version = trip.version AND actor = 'operator'
                                                  AND actor_id = command #>> '{caller,id}')
              FROM trips.events WHERE trip_id = trip.id AND status = 'accepted') THEN
        RETURN flagfall.refuse('trip_changed', 'The trip has just been given another driver. Name them as driver_id.');
    END IF;
    RETURN NULL;
END
$$;

-- Checks the code that a driver gives against a locked trip's PIN or delivery code. There are five tries. The same
-- wrong code counts once, however often it is sent, so a retry costs nothing.
CREATE OR REPLACE FUNCTION trips.code_refusal(trip trips.trips, given text) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    tried text[] := coalesce(trip.wrong_codes, '{}');
BEGIN
    IF cardinality(tried) >= 5 THEN
        RETURN flagfall.answer('code_locked');
    ELSIF given IS NULL THEN
        RETURN flagfall.refuse('wrong_code', 'This step needs the customer''s code.');
    ELSIF given = trip.code THEN
        RETURN NULL;
    END IF;
    tried := array_remove(tried, given) || given;
    UPDATE trips.trips SET wrong_codes = tried WHERE id = trip.id;
    RETURN flagfall.refuse('wrong_code', format('That is not the code. Tries left: %s.', 5 - cardinality(tried)));
END
$$;

-- Returns the earliest time for a rule that has a wait, such as a no-show. The wait does not begin before the booked
-- time, or before the food should be ready.
CREATE OR REPLACE FUNCTION trips.trip_wait_end(trip trips.trips, rule trips.rules)
RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT greatest(trip.status_since, trip.ready_at) + flagfall.seconds(trip.dispatch -> rule.wait)
$$;
