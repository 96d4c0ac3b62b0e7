-- What is waiting, each counted up to 100,000.
CREATE OR REPLACE FUNCTION market.census(jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN flagfall.answer('ok', jsonb_build_object(
        'orders_queued', (SELECT count(*) FROM (SELECT FROM market.orders WHERE status = 'queued' LIMIT 100000) AS few),
        'payments_unclaimed',
        (SELECT count(*) FROM (SELECT FROM market.payments WHERE status = 'unclaimed' LIMIT 100000) AS few),
        'voucher_lag_s', flagfall.age_s((SELECT created_at FROM market.outbox ORDER BY id LIMIT 1))));
END
$$;
