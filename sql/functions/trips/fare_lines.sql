-- The parts of a trip's fare before its extras. They are the differences between running totals,
-- each rounded as dispatch-svc rounds a quote, so they add up to it exactly.
CREATE OR REPLACE FUNCTION trips.fare_lines(trip trips.trips)
RETURNS TABLE (kind text, amount bigint) LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    tariff   jsonb := trip.billing -> 'tariff';
    way      jsonb := coalesce(trip.billing -> 'meter', trip.ride);
    by_metre numeric := (tariff -> 'per_km')::numeric * (way -> 'distance_m')::numeric / 1000;
    base     bigint := tariff -> 'base';
    timed    bigint := base + round(by_metre + (tariff -> 'per_minute')::numeric * (way -> 'duration_s')::numeric / 60);
    whole    bigint := coalesce((trip.billing -> 'fixed')::bigint, greatest(timed, (tariff -> 'minimum')::bigint));
    surged   numeric := whole * (trip.ride -> 'surge')::numeric;
BEGIN
    IF trip.billing ? 'fixed' THEN
        RETURN QUERY SELECT CASE WHEN trip.ride ? 'bidding' THEN 'agreed_fare' ELSE 'flat_fare' END, whole;
    ELSE
        RETURN QUERY VALUES ('base', base), ('distance', round(by_metre)::bigint),
                            ('time', timed - base - round(by_metre)::bigint), ('minimum', whole - timed);
    END IF;
    RETURN QUERY VALUES ('surge', round(surged)::bigint - whole), ('pool_discount', (
        round(surged * (100 - coalesce((trip.ride #> '{pool,discount_percent}')::integer, 0)) / 100)
        - round(surged))::bigint);
END
$$;
