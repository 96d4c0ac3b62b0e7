-- An ended trip's lines on a statement: its receipt's, less what was given back or given up. The company bears a
-- voucher, so on a driver's statement a credit cancels it, unless the rider has been given the voucher back.
CREATE OR REPLACE FUNCTION trips.statement_lines(trip trips.trips, is_for_driver boolean)
RETURNS TABLE (kind text, amount bigint) LANGUAGE sql STABLE AS $$
    WITH receipt AS (SELECT kind, amount FROM trips.trip_lines(trip))
    SELECT * FROM receipt
    UNION ALL SELECT 'voucher_credit', -amount FROM receipt WHERE kind = 'voucher' AND is_for_driver AND trip.voucher IS NOT NULL
    UNION ALL SELECT kind, amount
              FROM trips.settlements,
                   LATERAL (VALUES ('refund', -refunded), ('write_off', paid - trips.amount_due(trip))) AS changes (kind, amount)
              WHERE trip_id = trip.id AND amount <> 0
$$;
