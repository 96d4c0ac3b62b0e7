-- Takes in market-svc's `vouchers` and `settlements`. A settlement's turn only grows, and within one so do its
-- refunds, so the order of the news does not matter. A fare of which no money is left gives its voucher back.
CREATE OR REPLACE FUNCTION trips.market_news_put(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    PERFORM trips.vouchers_store(command -> 'vouchers');
    WITH changed AS (
        INSERT INTO trips.settlements AS known
        SELECT * FROM jsonb_populate_recordset(NULL::trips.settlements, command -> 'settlements') ORDER BY trip_id
        ON CONFLICT (trip_id) DO UPDATE SET paid = excluded.paid, refunded = excluded.refunded, turn = excluded.turn
        WHERE (excluded.turn, excluded.refunded) > (known.turn, known.refunded)
        RETURNING *)
    UPDATE trips.trips SET voucher = NULL
    WHERE id = ANY (ARRAY(SELECT trip_id FROM changed WHERE paid = refunded)) AND voucher IS NOT NULL;
    RETURN flagfall.answer('ok');
END
$$;
