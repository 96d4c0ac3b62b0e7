-- What is known of a trip's car once it has taken a step. It is kept as `car` in the trip's billing.
--   tracked    Its phone reports, but has not been seen at the pickup, or has left it.
--   at_pickup  It has been seen there.
--   vouched    An operator has overruled its phone, so the driver's word is taken from here on.
--   NULL       It has never had a position, so an operator chose it, and the driver's word is taken too.
CREATE OR REPLACE FUNCTION trips.car_standing(trip trips.trips, rule trips.rules, offer trips.offers, command jsonb)
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN rule.to_status = 'searching' THEN NULL
        WHEN rule.to_status = 'accepted'
            THEN CASE WHEN offer.id IS NOT NULL OR command ? 'driver_seen' THEN 'tracked' END
        WHEN rule.action NOT IN ('arrive', 'start') OR trip.billing ->> 'car' = 'vouched' THEN trip.billing ->> 'car'
        WHEN rule.actor = 'operator' THEN 'vouched'
        WHEN trips.car_is_at(command -> 'car', trip.ride -> 'pickup') THEN 'at_pickup'
        ELSE coalesce(trip.billing ->> 'car', CASE WHEN command ? 'car' THEN 'tracked' END) END
$$;
