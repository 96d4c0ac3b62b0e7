-- Ends orders, by cancellation or by the expiry of their hold, and releases what they held.

-- Cancels an order. Once it is paid only an operator may, and then its passes are void and its money is owed back.
-- Vouchers that cost money must still be unused, which only trip-svc knows. So the outcome `accepted` asks market-svc
-- to have trip-svc void the vouchers in the body, and then to call again with `recalled`.
CREATE OR REPLACE FUNCTION market.order_cancel(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    replay flagfall.result := market.key_lookup(command);
    o      market.orders := market.order_find(command ->> 'id', command -> 'caller');
    item   jsonb;
BEGIN
    IF replay.outcome IS NOT NULL THEN
        RETURN replay;
    ELSIF o.id IS NULL THEN
        RETURN flagfall.answer('not_found');
    END IF;
    PERFORM market.order_item_lock(o);
    SELECT * INTO o FROM market.orders WHERE id = o.id FOR NO KEY UPDATE;

    IF NOT FOUND THEN -- It was a refused order, and has been deleted meanwhile.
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
    RETURN market.key_store(command,
        flagfall.answer('ok', market.order_json(o)::jsonb, jsonb_build_object('item', item)));
END
$$;

-- Cancels a locked, paid order: voids its passes, and marks its money as owed back. Returns its sale or auction.
CREATE OR REPLACE FUNCTION market.order_revoke(o market.orders, actor text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    payment market.payments;
BEGIN
    INSERT INTO market.outbox (code) SELECT code FROM market.passes WHERE order_id = o.id AND o.voucher_amount > 0;
    FOR payment IN SELECT * FROM market.payments WHERE subject_id = o.id AND status = 'paid' FOR NO KEY UPDATE LOOP
        PERFORM market.payment_status_set(payment, 'unclaimed', 'order_canceled', actor);
    END LOOP;
    RETURN market.orders_end(o, ARRAY[o.id], 'canceled');
END
$$;

-- Expires the overdue holds of one sale or auction, and deletes its refused orders whose time is up. When no order is
-- overdue, it deletes old idempotency keys instead. The outcome is `not_found` if there was nothing to do.
CREATE OR REPLACE FUNCTION market.holds_expire(jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    oldest market.orders;
    ids    uuid[];
BEGIN
    SELECT * INTO oldest FROM market.orders AS o
    WHERE deadline_at <= now() AND NOT market.hold_awaits_provider(o) ORDER BY deadline_at LIMIT 1;
    IF NOT FOUND THEN
        RETURN flagfall.answer(CASE WHEN market.keys_forget() THEN 'ok' ELSE 'not_found' END);
    END IF;
    PERFORM market.order_item_lock(oldest);
    ids := ARRAY(SELECT id FROM market.orders AS o
                 WHERE deadline_at <= now()
                   AND coalesce(sale_id, auction_id) = coalesce(oldest.sale_id, oldest.auction_id)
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

-- Whether an overdue order keeps its stock for up to 30 s more. It does while a payment page was open for it and the
-- provider has yet to be asked whether the buyer paid in time.
CREATE OR REPLACE FUNCTION market.hold_awaits_provider(o market.orders) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN o.deadline_at > now() - interval '30 s' AND EXISTS (
        SELECT FROM market.payments WHERE subject_id = o.id AND status = 'pending' AND provider <> 'manual'
                                      AND expires_at <= o.deadline_at AND NOT was_asked_at_end);
END
$$;

-- Ends orders that hold stock, which goes back on sale or to the next bidder. They are all of the same sale or auction
-- as `sample`, and both it and they must be locked. Returns the sale or auction as it now is.
CREATE OR REPLACE FUNCTION market.orders_end(sample market.orders, ids uuid[], new_status text)
RETURNS jsonb LANGUAGE plpgsql AS $$
BEGIN
    WITH ended AS (
        UPDATE market.orders SET status = new_status, version = version + 1, deadline_at = NULL
        WHERE id = ANY (ids) RETURNING ticket_type, quantity)
    UPDATE market.ticket_types SET taken = taken - freed
    FROM (SELECT ticket_type, sum(quantity) AS freed FROM ended GROUP BY ticket_type) AS sums
    WHERE sale_id = sample.sale_id AND id = ticket_type;
    PERFORM market.payment_pages_close(ids);
    IF sample.sale_id IS NULL THEN
        RETURN market.auction_award(sample.auction_id);
    END IF;
    RETURN market.sale_version_bump(sample.sale_id);
END
$$;

-- Locks the sale or the auction that an order belongs to. That lock is always taken before the order's own.
CREATE OR REPLACE FUNCTION market.order_item_lock(o market.orders) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM market.sales WHERE id = o.sale_id FOR NO KEY UPDATE;
    PERFORM FROM market.auctions WHERE id = o.auction_id FOR NO KEY UPDATE;
END
$$;
