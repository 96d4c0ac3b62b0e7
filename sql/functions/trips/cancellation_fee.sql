-- What ending a trip by this rule costs its rider, or NULL. Nobody pays for a car that did not come or is
-- well past its time, nor for food that is not yet being made or is long overdue, nor for a trip that a
-- suspension has stopped. Cooked food is never free to cancel: without a fee, it costs the least fare.
CREATE OR REPLACE FUNCTION trips.cancellation_fee(trip trips.trips, rule trips.rules, command jsonb)
RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
    fee     bigint := nullif((trip.billing #> '{tariff,cancellation_fee}')::bigint, 0);
    taken   trips.events; -- by the driver, or an order by its merchant
    is_owed boolean;
BEGIN
    IF trip.product = 'delivery' THEN
        fee := coalesce(fee, nullif(least(trips.trip_gross(trip), greatest(
            (trip.billing #> '{tariff,minimum}')::bigint, (trip.billing #> '{tariff,base}')::bigint, 0)), 0));
    END IF;
    IF (trips.party_refusal(trip)).outcome IS NOT NULL OR trips.is_suspended(trip.driver_id) THEN
        RETURN NULL;
    ELSIF rule.action = 'undeliverable' THEN
        is_owed := rule.actor = 'operator' OR coalesce(trip.billing ->> 'car', 'vouched') = 'vouched' OR command ? 'car_unknown'
                   OR trips.car_is_at(command -> 'car', trip.ride -> 'dropoff');
        RETURN CASE WHEN is_owed THEN nullif(trips.trip_gross(trip), 0) END;
    ELSIF rule.action = 'no_show' THEN
        -- A shared car may drive on with its other riders. Any other must have stayed.
        is_owed := rule.actor = 'operator' OR trip.billing ->> 'car' = 'vouched'
                   OR (trips.car_was_there(trip) AND trip.product = 'pool')
                   OR coalesce(trips.car_is_at(command -> 'car', trip.ride -> 'pickup'), trips.car_was_there(trip));
        RETURN CASE WHEN is_owed AND trip.product <> 'delivery' THEN fee END;
    ELSIF rule.actor <> 'rider' OR fee IS NULL THEN
        RETURN NULL;
    END IF;
    SELECT * INTO taken FROM trips.events
    WHERE trip_id = trip.id AND status = CASE trip.product WHEN 'delivery' THEN 'scheduled' ELSE 'accepted' END
    ORDER BY version DESC LIMIT 1;
    is_owed := now() >= taken.at + flagfall.seconds(trip.billing #> '{tariff,free_cancel_s}');
    IF trip.product = 'delivery' THEN
        is_owed := (now() >= trip.ready_at OR (is_owed AND trip.status <> 'scheduled'))
                   AND (trips.car_was_there(trip) OR now() < trip.ready_at + interval '10 minutes');
    ELSE
        -- No time is foretold for a driver whom an operator chose, who gets ten minutes.
        is_owed := is_owed AND trips.has_driver(trip.status) AND (trips.car_was_there(trip) OR now() < interval '5 minutes'
                   + greatest(taken.at + flagfall.seconds(coalesce(taken.match -> 'pickup_eta_s', '600')), trip.ready_at));
    END IF;
    RETURN CASE WHEN is_owed THEN fee END;
END
$$;
