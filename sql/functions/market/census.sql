-- Counts what is waiting in the market, for the gauges in market-svc/census.c.

-- Each count stops at 100,000, so that a backlog cannot make this slow.
CREATE OR REPLACE FUNCTION market.census(jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN flagfall.answer('ok', jsonb_build_object(
        'orders_queued',
        (SELECT count(*) FROM (SELECT FROM market.orders WHERE status = 'queued' LIMIT 100000) AS capped),
        'payments_unclaimed',
        (SELECT count(*) FROM (SELECT FROM market.payments WHERE status = 'unclaimed' LIMIT 100000) AS capped),
        'voucher_lag_s', flagfall.age_s((SELECT created_at FROM market.outbox ORDER BY id LIMIT 1))));
END
$$;
