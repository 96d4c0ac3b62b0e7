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
        -- There must have been time to drive to the door, and to wait there for two minutes.
        is_owed := rule.actor = 'operator' OR (
            (coalesce(trip.billing ->> 'car', 'vouched') = 'vouched' OR trips.car_is_at(command -> 'car', trip.ride -> 'dropoff'))
            AND now() >= trip.status_since + make_interval(
                secs => 120 + flagfall.distance_m(trip.ride -> 'pickup', trip.ride -> 'dropoff') / 25));
        RETURN CASE WHEN is_owed THEN nullif(trips.trip_gross(trip), 0) END;
    ELSIF rule.action = 'no_show' THEN
        -- A pooled car may drive on with its other riders. Any other must have stayed, as far as looks every 30 s show.
        is_owed := rule.actor = 'operator' OR (trips.car_was_there(trip) AND (
            trip.product = 'pool' OR trip.billing ->> 'car' = 'vouched' OR (
                (NOT command ? 'car' OR trips.car_is_at(command -> 'car', trip.ride -> 'pickup'))
                AND now() + interval '35 s' >= trips.waiting_since(trip) + flagfall.seconds(trip.dispatch -> 'no_show_s'))));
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
        is_owed := is_owed AND (trips.car_was_there(trip) OR (
            trip.status = 'accepted' AND trip.billing -> 'heads_away' IS DISTINCT FROM 'true' AND now() < interval '5 minutes'
            + greatest(taken.at + flagfall.seconds(coalesce(taken.match -> 'pickup_eta_s', '600')), trip.ready_at)));
    END IF;
    RETURN CASE WHEN is_owed THEN fee END;
END
$$;
