-- A batch's outcomes, with a refusal for each wish under a key that repeats an order of the last two seconds,
-- as a second tap would. It may repeat one of this batch.
CREATE OR REPLACE FUNCTION market.orders_refuse_twins(
    sale uuid, outcomes text[], keys text[], buyers text[], kinds text[], quantities integer[])
RETURNS text[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT CASE WHEN outcome IS NULL AND key IS NOT NULL AND (
                        row_number() OVER (PARTITION BY buyer COLLATE "C", kind, wanted, outcome ORDER BY place) > 1
                        OR (SELECT true FROM market.orders
                            WHERE buyer_id = buyer AND sale_id = sale AND status IN ('held', 'paid', 'queued')
                              AND ticket_type = kind AND quantity = wanted AND created_at > now() - interval '2 s' LIMIT 1))
                    THEN 'just_booked' ELSE outcome END
        FROM unnest(outcomes, keys, buyers, kinds, quantities) WITH ORDINALITY AS wish (outcome, key, buyer, kind, wanted, place)
        ORDER BY place);
END
$$;
