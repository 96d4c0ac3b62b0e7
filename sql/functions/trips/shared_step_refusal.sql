-- Why a locked, shared trip cannot take a step that its rule allows, or a NULL outcome.
CREATE OR REPLACE FUNCTION trips.shared_step_refusal(trip trips.trips, rule trips.rules, command jsonb)
RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    driver trips.drivers;
BEGIN
    IF trip.product = ANY (rule.code_for) THEN
        RETURN trips.code_try(trip, command ->> 'code');
    END IF;
    -- A driver may take stops out of turn, but not so as to leave no room for somebody.
    IF rule.to_status = 'in_progress' THEN
        driver := trips.driver_lock(trip.driver_id, false);
        IF NOT trips.stops_fit(trips.stops_without(driver.stops, trip.id, true), driver) THEN
            RETURN flagfall.refuse('vehicle_full', 'There is no room for this pickup before the stops ahead of it.');
        END IF;
    END IF;
    RETURN NULL;
END
$$;
