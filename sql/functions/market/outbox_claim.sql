-- Claims a batch of the outbox for two seconds, and returns its vouchers as they are now.
CREATE OR REPLACE FUNCTION market.outbox_claim(jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    ids   bigint[];
    codes text[];
BEGIN
    PERFORM flagfall.commit_lazily();
    WITH claimed AS (
        UPDATE market.outbox SET claimed_until = now() + interval '2 s'
        WHERE id = ANY (ARRAY(SELECT id FROM market.outbox WHERE claimed_until < now()
                              ORDER BY id LIMIT 500 FOR UPDATE SKIP LOCKED))
        RETURNING id, code)
    SELECT array_agg(id), array_agg(DISTINCT code) INTO ids, codes FROM claimed;
    IF ids IS NULL THEN
        RETURN flagfall.answer('not_found');
    END IF;
    RETURN flagfall.answer('ok',
        jsonb_build_object('vouchers', ARRAY(
            SELECT jsonb_build_object('code', code, 'rider_id', buyer_id, 'amount', voucher_amount, 'currency', currency,
                                      'expires_at', expires_at, 'is_void', status <> 'paid')
            FROM market.passes JOIN market.orders ON id = order_id WHERE code = ANY (codes))),
        jsonb_build_object('ids', ids, 'more', cardinality(ids) = 500));
END
$$;
