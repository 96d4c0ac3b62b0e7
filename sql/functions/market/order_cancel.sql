-- Gives up an order. Only an operator may once it is paid for: its passes are then void, and its money is owed back.
CREATE OR REPLACE FUNCTION market.order_cancel(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    first   flagfall.result := market.key_lookup(command);
    o       market.orders := market.order_find(command ->> 'id', command -> 'caller');
    payment market.payments;
    item    jsonb;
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
    ELSIF o.status = 'paid' AND command #>> '{caller,role}' = 'operator' THEN
        IF EXISTS (SELECT FROM market.passes WHERE order_id = o.id AND checked_in_at IS NOT NULL) THEN
            RETURN flagfall.answer('checked_in');
        END IF;
        INSERT INTO market.outbox (code) SELECT code FROM market.passes WHERE order_id = o.id AND o.voucher_amount > 0;
        FOR payment IN SELECT * FROM market.payments WHERE subject_id = o.id AND status = 'paid' FOR NO KEY UPDATE LOOP
            PERFORM market.payment_move(payment, 'unclaimed', 'order_canceled', command #>> '{caller,id}');
        END LOOP;
    ELSIF o.status NOT IN ('queued', 'held') THEN
        RETURN flagfall.refuse('wrong_status', format('The order is %s.', o.status));
    END IF;

    IF o.status = 'queued' THEN
        UPDATE market.orders SET status = 'canceled', version = version + 1 WHERE id = o.id;
    ELSE
        item := market.orders_end(o, ARRAY[o.id], 'canceled');
    END IF;
    SELECT * INTO o FROM market.orders WHERE id = o.id;
    RETURN market.key_store(command, flagfall.answer('ok', market.order_json(o)::jsonb, jsonb_build_object('item', item)));
END
$$;
