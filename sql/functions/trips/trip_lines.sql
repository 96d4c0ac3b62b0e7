-- What a trip costs, line by line: as it will if it is completed, or as it did when it ended.
CREATE OR REPLACE FUNCTION trips.trip_lines(trip trips.trips)
RETURNS TABLE (kind text, name text, amount bigint) LANGUAGE sql IMMUTABLE AS $$
    WITH charges (kind, name, amount) AS (
        SELECT 'fare', NULL, trips.trip_gross(trip)
        WHERE trip.billing -> 'tariff' IS NULL
        UNION ALL SELECT kind, NULL, amount FROM trips.fare_lines(trip) WHERE trip.billing ? 'tariff'
        UNION ALL SELECT 'surcharge', name, amount
                  FROM jsonb_to_recordset(trip.billing -> 'surcharges') AS (name text, amount bigint)
        UNION ALL SELECT 'waiting', NULL, (trip.billing -> 'waiting_fee')::bigint)
    SELECT * FROM (
        SELECT * FROM charges
        UNION ALL SELECT 'voucher', NULL, -least(sum(amount), coalesce((trip.billing -> 'voucher')::bigint, 0))::bigint
        FROM charges) AS lines
    WHERE amount <> 0 AND trip.status NOT IN ('canceled', 'expired')
    UNION ALL SELECT 'cancellation', NULL, (trip.ride -> 'cancellation_fee')::bigint WHERE trip.ride ? 'cancellation_fee'
$$;
