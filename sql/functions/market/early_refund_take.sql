-- How much Stripe said it had refunded of this money before it told of the money itself, or NULL. The lock
-- keeps the two events from missing each other.
CREATE OR REPLACE FUNCTION market.early_refund_take(money text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    refunded bigint;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended('money ' || nullif(money, ''), 0));
    DELETE FROM market.early_refunds WHERE reference = money RETURNING amount INTO refunded;
    RETURN refunded;
END
$$;
