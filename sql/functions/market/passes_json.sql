-- A paid order's booking or vouchers.
CREATE OR REPLACE FUNCTION market.passes_json(o market.orders) RETURNS json LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT json_agg(CASE WHEN o.voucher_amount > 0
            THEN json_build_object('kind', 'voucher', 'code', code, 'amount', o.voucher_amount,
                                   'expires_at', flagfall.rfc3339(expires_at))
            ELSE json_build_object('kind', 'booking', 'code', code, 'checked_in_at', flagfall.rfc3339(checked_in_at))
        END ORDER BY code) FROM market.passes WHERE order_id = o.id);
END
$$;
