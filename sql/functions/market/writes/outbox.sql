-- The outbox that carries vouchers and the settlements of trips to trip-svc, at least once. A row only names a voucher
-- or a trip, and its present state is read when it is sent.

-- Claims a batch of rows for two seconds, and returns their vouchers and settlements. If they are not cleared by then,
-- any copy of market-svc may claim them again.
CREATE OR REPLACE FUNCTION market.outbox_claim(jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    ids   bigint[];
    codes text[];
    trips uuid[];
BEGIN
    PERFORM flagfall.commit_lazily();
    WITH claimed AS (
        UPDATE market.outbox SET claimed_until = now() + interval '2 s'
        WHERE id = ANY (ARRAY(SELECT id FROM market.outbox WHERE claimed_until < now()
                              ORDER BY id LIMIT 500 FOR UPDATE SKIP LOCKED))
        RETURNING id, code, trip_id)
    SELECT array_agg(id), array_agg(DISTINCT code), array_agg(DISTINCT trip_id) INTO ids, codes, trips FROM claimed;
    IF ids IS NULL THEN
        RETURN flagfall.answer('not_found');
    END IF;
    RETURN flagfall.answer('ok',
        jsonb_build_object('vouchers', market.vouchers_json(codes), 'settlements', market.settlements_json(trips)),
        jsonb_build_object('ids', ids, 'more', cardinality(ids) = 500));
END
$$;

-- Deletes the rows that trip-svc has accepted.
CREATE OR REPLACE FUNCTION market.outbox_clear(claim jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    PERFORM flagfall.commit_lazily();
    DELETE FROM market.outbox WHERE id = ANY (ARRAY(SELECT jsonb_array_elements(claim -> 'ids')::bigint));
    RETURN flagfall.answer('ok');
END
$$;

-- These vouchers, in the form that trip-svc accepts.
CREATE OR REPLACE FUNCTION market.vouchers_json(codes text[]) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN to_jsonb(ARRAY(
        SELECT jsonb_build_object('code', code, 'rider_id', buyer_id, 'amount', voucher_amount, 'currency', currency,
                                  'expires_at', expires_at, 'is_void', status <> 'paid')
        FROM market.passes JOIN market.orders ON id = order_id WHERE code = ANY (codes)));
END
$$;

-- How these trips were settled, in the form that trip-svc accepts. Unsettled trips are left out. `turn` rises each time
-- that another payment takes over, so that trip-svc can tell the newer settlement from the older.
CREATE OR REPLACE FUNCTION market.settlements_json(trips uuid[]) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN to_jsonb(ARRAY(
        SELECT jsonb_build_object('trip_id', subject_id, 'refunded', refunded_amount,
                                  'paid', CASE status WHEN 'written_off' THEN 0 ELSE amount END,
                                  'turn', (SELECT count(*) FROM market.payments AS earlier
                                           WHERE earlier.subject_id = trip AND earlier.reason = 'paid_twice'))
        FROM unnest(trips) AS trip, market.settlement_find(trip) WHERE subject = 'trip'));
END
$$;
