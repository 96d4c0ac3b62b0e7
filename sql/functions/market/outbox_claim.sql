-- Claims a batch of the outbox for two seconds, and returns its vouchers and settlements as they are now.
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
