-- Uses up a booking. A merchant can check in only those of their own auctions, and nobody their own.
CREATE OR REPLACE FUNCTION market.check_in(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    first flagfall.result := market.key_lookup(command);
    given text := flagfall.as_code(command ->> 'code');
    o     market.orders;
    pass  market.passes;
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    END IF;
    SELECT * INTO o FROM market.orders
    WHERE id = (SELECT order_id FROM market.passes WHERE code = given) AND voucher_amount = 0 AND (
        command #>> '{caller,role}' <> 'merchant'
        OR (SELECT merchant_id FROM market.auctions WHERE id = auction_id) = command #>> '{caller,id}')
    FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN flagfall.refuse('not_found', 'No booking has this code.');
    END IF;
    SELECT * INTO pass FROM market.passes WHERE code = given;
    IF o.buyer_id = command #>> '{caller,id}' THEN
        RETURN flagfall.answer('own_deal');
    ELSIF o.status <> 'paid' THEN
        RETURN flagfall.refuse('wrong_status', format('The order is %s.', o.status));
    ELSIF pass.checked_in_at IS NOT NULL THEN
        RETURN flagfall.refuse('checked_in', format('It was checked in at %s.', flagfall.rfc3339(pass.checked_in_at)));
    END IF;
    UPDATE market.passes SET checked_in_at = now(), checked_in_by = command #>> '{caller,id}' WHERE code = given;
    UPDATE market.orders SET version = version + 1 WHERE id = o.id;
    RETURN market.key_store(command, flagfall.answer('ok', jsonb_build_object(
        'order_id', o.id, 'sale_id', o.sale_id, 'auction_id', o.auction_id, 'ticket_type', o.ticket_type,
        'quantity', o.quantity, 'checked_in_at', flagfall.rfc3339(now()),
        'title', coalesce((SELECT title FROM market.sales WHERE id = o.sale_id),
                          (SELECT title FROM market.auctions WHERE id = o.auction_id)))));
END
$$;
