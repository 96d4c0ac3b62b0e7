-- Whether this is the payment that settled its order or trip, which is then never owed again, even after a
-- refund. Money that bought nothing always has a reason.
CREATE OR REPLACE FUNCTION market.is_settlement(payment market.payments) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT payment.reason IS NULL AND payment.status IN ('paid', 'refunded', 'written_off')
$$;
