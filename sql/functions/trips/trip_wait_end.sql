-- When a rule that has a wait may be applied. A courier's wait counts from when the food should be ready.
CREATE OR REPLACE FUNCTION trips.trip_wait_end(trip trips.trips, rule trips.rules)
RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT greatest(trip.status_since, trip.ready_at) + flagfall.seconds(trip.dispatch -> rule.wait)
$$;
