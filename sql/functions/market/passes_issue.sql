-- Gives these orders, which have just been paid, their passes.
CREATE OR REPLACE FUNCTION market.passes_issue(ids uuid[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH issued AS (
        INSERT INTO market.passes (code, order_id, expires_at)
        SELECT market.new_code(), id, CASE WHEN voucher_amount > 0 THEN now() + make_interval(days => voucher_days) END
        FROM market.orders, generate_series(1, CASE WHEN voucher_amount > 0 THEN quantity ELSE 1 END)
        WHERE id = ANY (ids)
        RETURNING code, expires_at)
    INSERT INTO market.outbox (code) SELECT code FROM issued WHERE expires_at IS NOT NULL;
END
$$;
