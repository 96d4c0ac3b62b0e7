-- The payment that settled an order or a trip, or NULL. Old fares may have been refunded and then paid again.
CREATE OR REPLACE FUNCTION market.settlement_find(subject uuid) RETURNS market.payments LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT payment FROM market.payments AS payment
            WHERE subject_id = settlement_find.subject AND market.is_settlement(payment) ORDER BY refunded_amount LIMIT 1);
END
$$;
