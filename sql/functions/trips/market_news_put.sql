-- Takes in market-svc's `vouchers` and `settlements`. A trip is settled once, and its refunds only grow, so the
-- order of the news does not matter.
CREATE OR REPLACE FUNCTION trips.market_news_put(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    PERFORM trips.vouchers_store(command -> 'vouchers');
    INSERT INTO trips.settlements AS known
    SELECT * FROM jsonb_populate_recordset(NULL::trips.settlements, command -> 'settlements') ORDER BY trip_id
    ON CONFLICT (trip_id) DO UPDATE SET refunded = excluded.refunded WHERE excluded.refunded > known.refunded;
    RETURN flagfall.answer('ok');
END
$$;
