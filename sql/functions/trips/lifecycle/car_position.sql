-- Checking a driver's word against where their phone puts the car. What has been seen is kept in the trip's billing,
-- where the fees go by it.

-- Returns the fastest that a car is taken to drive.
CREATE OR REPLACE FUNCTION trips.top_speed_mps() RETURNS float8 LANGUAGE sql IMMUTABLE AS $$
    SELECT 25::float8
$$;

-- Returns how often a car's position is checked between its trip's acceptance and its start. geo-svc forgets a silent
-- driver after a minute, so it is asked more often than that.
CREATE OR REPLACE FUNCTION trips.position_check_interval() RETURNS interval LANGUAGE sql IMMUTABLE AS $$
    SELECT interval '30 s'
$$;

-- Says whether a car's last position is within reach of a place: true, false, or NULL if that cannot be told.
-- A car is known to be elsewhere only if neither a poor fix nor fast driving since that fix can explain the distance.
CREATE OR REPLACE FUNCTION trips.car_is_at(car jsonb, place jsonb, reach_m float8 = @AT_PLACE_M@)
RETURNS boolean LANGUAGE plpgsql STABLE STRICT AS $$
DECLARE
    away_m     float8 := flagfall.distance_m(car, place);
    accuracy_m float8 := car -> 'accuracy_m';
    age_s      float8 := greatest(0, extract(epoch FROM now() - (car ->> 'at')::timestamptz));
BEGIN
    RETURN CASE WHEN away_m <= reach_m + least(accuracy_m, 200) THEN true
                WHEN away_m > reach_m + 2 * accuracy_m + trips.top_speed_mps() * age_s THEN false END;
END
$$;

-- Refuses a driver's step that the car's position contradicts. A step that needs the rider's PIN is let through,
-- since the PIN shows better than any GPS that the rider is there. `start` has a longer reach for a car that was seen
-- at the pickup, whose driver may have pulled away before pressing the button.
CREATE OR REPLACE FUNCTION trips.position_refusal(trip trips.trips, rule trips.rules, car jsonb)
RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    stop    text := CASE rule.action WHEN 'undeliverable' THEN 'dropoff' ELSE 'pickup' END;
    reach_m float8 := @AT_PLACE_M@ * CASE WHEN rule.action = 'start' AND trip.billing ->> 'car' = 'at_pickup' THEN 2 ELSE 1 END;
BEGIN
    IF rule.action NOT IN ('arrive', 'start', 'undeliverable') OR trip.billing ->> 'car' = 'vouched'
       OR (trip.code IS NOT NULL AND trip.product = ANY (rule.code_for))
       OR trips.car_is_at(car, trip.ride -> stop, reach_m) IS NOT false THEN
        RETURN NULL;
    END IF;
    RETURN flagfall.refuse('not_at_' || stop, format(
        'Your phone puts you %s m from the %s. Try again when you are there. If you are there already, '
        'ask an operator to take this step for you.',
        round(flagfall.distance_m(car, trip.ride -> stop)::numeric, -1), replace(stop, 'dropoff', 'drop-off')));
END
$$;

-- Returns what is known of a trip's car once the trip has taken a step. It is kept as `car` in the billing.
--   tracked    Its phone reports, but it has not been seen at the pickup, or has left it.
--   at_pickup  It has been seen there.
--   vouched    An operator has overruled its phone, so the driver's word is taken from here on.
--   NULL       It has never had a position, so an operator chose it, and the driver's word is taken too.
CREATE OR REPLACE FUNCTION trips.car_evidence(trip trips.trips, rule trips.rules, offer trips.offers, command jsonb)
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

-- Returns a trip's billing after one of the periodic checks of its car's position before the ride starts. A car on
-- its way is noted if it is heading away. A car that leaves the pickup is no longer waiting, and its wait begins anew
-- when it is back. A pooled car is exempt, since it may be serving its other riders.
CREATE OR REPLACE FUNCTION trips.billing_after_position_check(trip trips.trips, car jsonb) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    is_there boolean := trips.car_is_at(car, trip.ride -> 'pickup');
BEGIN
    IF car IS NULL OR trip.product = 'pool' OR coalesce(trip.billing ->> 'car', 'vouched') = 'vouched' THEN
        RETURN trip.billing;
    ELSIF trip.status = 'accepted' THEN
        RETURN trip.billing || trips.approach_noted(trip, car);
    ELSIF is_there AND trip.billing ->> 'car' = 'tracked' THEN
        RETURN trip.billing || jsonb_build_object('car', 'at_pickup', 'back_at', now());
    END IF;
    RETURN trip.billing || CASE WHEN NOT is_there THEN '{"car": "tracked"}'::jsonb ELSE '{}' END;
END
$$;

-- Returns what a check adds to an accepted trip's billing: whether the car `heads_away`, which is to say that it is well
-- further from the pickup than when it set off. A next trip's car sets off from where it is first seen to be free.
CREATE OR REPLACE FUNCTION trips.approach_noted(trip trips.trips, car jsonb) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    set_off_m float8 := trip.billing -> 'set_off_m';
BEGIN
    IF trip.follows_id IS NULL THEN
        set_off_m := (SELECT distance_m FROM trips.offers WHERE trip_id = trip.id AND driver_id = trip.driver_id
                      ORDER BY id DESC LIMIT 1);
    ELSIF set_off_m IS NULL THEN
        RETURN CASE WHEN (car ->> 'at')::timestamptz < trips.ride_ended_at(trip.follows_id) THEN '{}'
                    ELSE jsonb_build_object('set_off_m', round(flagfall.distance_m(car, trip.ride -> 'pickup'))) END;
    END IF;
    RETURN jsonb_build_object('heads_away', trips.car_is_at(car, trip.ride -> 'pickup', 500 + set_off_m) IS false);
END
$$;

-- Says whether a trip's car is taken to have come to the pickup, which every fee for keeping it waiting requires.
CREATE OR REPLACE FUNCTION trips.car_was_there(trip trips.trips) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT trip.status = 'arrived' AND trip.billing ->> 'car' IS DISTINCT FROM 'tracked'
$$;
