-- Why a locked trip cannot take a step that its rule allows, or a NULL outcome. `accepted` is no
-- refusal: it asks for the same command again, with the `meter` of the span in its body.
CREATE OR REPLACE FUNCTION trips.step_refusal(trip trips.trips, rule trips.rules, command jsonb)
RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    hitch  flagfall.result;
    driver trips.drivers;
BEGIN
    -- A driver must not be stranded by a wrong clock, but an operator has mistyped.
    IF rule.actor = 'operator' AND (command ->> 'dropped_off_at')::timestamptz < trip.status_since THEN
        RETURN flagfall.fault('dropped_off_at', 'is before the ride started');
    END IF;
    IF trip.code IS NOT NULL AND trip.product = ANY (rule.code_for) THEN
        hitch := trips.code_try(trip, command ->> 'code');
    END IF;
    IF hitch.outcome IS NULL AND command ? 'car' THEN
        hitch := trips.place_refusal(trip, rule, command -> 'car');
    END IF;
    IF hitch.outcome IS NOT NULL THEN
        RETURN hitch;
    ELSIF rule.to_status = 'completed' AND NOT command ? 'meter' AND trips.needs_meter(trip, command) THEN
        RETURN flagfall.answer('accepted', trips.trail_span(trip), '{"meter": true}');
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
