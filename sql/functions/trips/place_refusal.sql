-- Refuses a driver's step that the car's position contradicts. A NULL outcome lets it go on.
-- The rider's PIN shows better than any GPS that they are in the car, and a driver who was seen at the
-- pickup may have pulled away before pressing start.
CREATE OR REPLACE FUNCTION trips.place_refusal(trip trips.trips, rule trips.rules, car jsonb)
RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    stop    text := CASE rule.action WHEN 'undeliverable' THEN 'dropoff' ELSE 'pickup' END;
    reach_m float8 := CASE WHEN rule.action = 'start' AND trip.billing ->> 'car' = 'at_pickup' THEN 600 ELSE 300 END;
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
