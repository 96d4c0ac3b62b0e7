-- Gives up an order. Only an operator may once it is paid for: its passes are then void, and its money is owed back.
-- Vouchers that cost money must be unused, which only trip-svc can tell: `accepted` asks for the body to be sent
-- there, and for the command to come again with `recalled`.
CREATE OR REPLACE FUNCTION market.order_cancel(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    first flagfall.result := market.key_lookup(command);
    o     market.orders := market.order_find(command ->> 'id', command -> 'caller');
    item  jsonb;
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    ELSIF o.id IS NULL THEN
        RETURN flagfall.answer('not_found');
    END IF;
    PERFORM market.item_lock(o);
    SELECT * INTO o FROM market.orders WHERE id = o.id FOR NO KEY UPDATE;

    IF NOT FOUND THEN -- a refusal, forgotten meanwhile
        RETURN flagfall.answer('not_found');
    ELSIF o.status = 'queued' THEN
        UPDATE market.orders SET status = 'canceled', version = version + 1 WHERE id = o.id;
    ELSIF o.status = 'held' THEN
        item := market.orders_end(o, ARRAY[o.id], 'canceled');
    ELSIF o.status <> 'paid' OR command #>> '{caller,role}' <> 'operator' THEN
        RETURN flagfall.refuse('wrong_status', format('The order is %s.', o.status));
    ELSIF o.buyer_id = command #>> '{caller,id}' THEN
        RETURN flagfall.answer('own_deal');
    ELSIF market.order_is_checked_in(o) THEN
        RETURN flagfall.answer('checked_in');
    ELSIF o.voucher_amount > 0 AND o.amount > 0 AND NOT command ? 'recalled' THEN
        RETURN flagfall.answer('accepted', jsonb_build_object(
            'vouchers', market.vouchers_json(ARRAY(SELECT code FROM market.passes WHERE order_id = o.id))));
    ELSE
        item := market.order_revoke(o, command #>> '{caller,id}');
    END IF;
    SELECT * INTO o FROM market.orders WHERE id = o.id;
    RETURN market.key_store(command, flagfall.answer('ok', market.order_json(o)::jsonb, jsonb_build_object('item', item)));
END
$$;
