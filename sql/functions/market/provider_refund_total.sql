-- How much of this money Stripe has said has gone back, or NULL. The lock keeps the news of a payment and that of its
-- refund from missing each other.
CREATE OR REPLACE FUNCTION market.provider_refund_total(money text) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended('money ' || nullif(money, ''), 0));
    RETURN (SELECT refunded + disputed FROM market.provider_refunds WHERE reference = money);
END
$$;
