-- Cancels a locked, paid order: its passes are void, and its money is owed back. Returns its sale or auction.
CREATE OR REPLACE FUNCTION market.order_revoke(o market.orders, actor text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    payment market.payments;
BEGIN
    INSERT INTO market.outbox (code) SELECT code FROM market.passes WHERE order_id = o.id AND o.voucher_amount > 0;
    FOR payment IN SELECT * FROM market.payments WHERE subject_id = o.id AND status = 'paid' FOR NO KEY UPDATE LOOP
        PERFORM market.payment_move(payment, 'unclaimed', 'order_canceled', actor);
    END LOOP;
    RETURN market.orders_end(o, ARRAY[o.id], 'canceled');
END
$$;
