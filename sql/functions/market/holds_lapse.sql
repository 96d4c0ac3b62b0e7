-- Expires the overdue orders of one sale or auction, and forgets old refusals and keys.
CREATE OR REPLACE FUNCTION market.holds_lapse(jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    oldest market.orders;
    ids    uuid[];
BEGIN
    SELECT * INTO oldest FROM market.orders AS o
    WHERE deadline_at <= now() AND NOT market.hold_awaits_provider(o) ORDER BY deadline_at LIMIT 1;
    IF NOT FOUND THEN
        RETURN flagfall.answer(CASE WHEN market.keys_forget() THEN 'ok' ELSE 'not_found' END);
    END IF;
    PERFORM market.item_lock(oldest);
    ids := ARRAY(SELECT id FROM market.orders AS o
                 WHERE deadline_at <= now() AND coalesce(sale_id, auction_id) = coalesce(oldest.sale_id, oldest.auction_id)
                   AND NOT market.hold_awaits_provider(o)
                 ORDER BY deadline_at LIMIT 2000 FOR NO KEY UPDATE);
    DELETE FROM market.orders WHERE id = ANY (ids) AND reason IS NOT NULL;
    ids := ARRAY(SELECT id FROM market.orders WHERE id = ANY (ids));
    IF ids = '{}' THEN
        RETURN flagfall.answer('ok');
    END IF;
    RETURN flagfall.answer('ok', NULL, jsonb_build_object('item', market.orders_end(oldest, ids, 'expired')));
END
$$;
