-- These vouchers as trip-svc takes them in.
CREATE OR REPLACE FUNCTION market.vouchers_json(codes text[]) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN to_jsonb(ARRAY(
        SELECT jsonb_build_object('code', code, 'rider_id', buyer_id, 'amount', voucher_amount, 'currency', currency,
                                  'expires_at', expires_at, 'is_void', status <> 'paid')
        FROM market.passes JOIN market.orders ON id = order_id WHERE code = ANY (codes)));
END
$$;
