-- Whether ending a ride by this rule costs the rider the fee: a no-show does, and so does canceling
-- once the driver has had the trip for a while, unless the driver is well past the time foretold.
-- None is for a driver whom an operator chose, who gets ten minutes.
CREATE OR REPLACE FUNCTION trips.cancellation_is_charged(trip trips.trips, rule trips.rules)
RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT (trip.billing #> '{tariff,cancellation_fee}')::bigint > 0 AND trip.product <> 'delivery' AND (
        rule.action = 'no_show' OR (rule.actor = 'rider' AND trips.has_driver(trip.status) AND (
            SELECT now() >= at + flagfall.seconds(trip.billing #> '{tariff,free_cancel_s}')
                   AND (trip.status = 'arrived' OR now() < interval '5 minutes' + greatest(
                        at + flagfall.seconds(coalesce(match -> 'pickup_eta_s', '600')), trip.ready_at))
            FROM trips.events WHERE trip_id = trip.id AND status = 'accepted' ORDER BY version DESC LIMIT 1)))
$$;
