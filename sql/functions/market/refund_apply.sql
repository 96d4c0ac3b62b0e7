-- Records that a provider has by now given back `total` of a locked payment, if that is not NULL. A whole refund
-- takes back an order that has not been checked in. Returns its locked sale or auction, if that has changed.
CREATE OR REPLACE FUNCTION market.refund_apply(payment market.payments, total bigint) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    o    market.orders;
    item jsonb;
BEGIN
    IF total IS NULL THEN
        RETURN NULL;
    ELSIF total < payment.amount THEN
        INSERT INTO market.ledger (at, payment_id, from_account, to_account, amount, currency)
        VALUES (now(), payment.id, market.payment_account(payment, payment.status), payment.provider,
                total - payment.refunded_amount, payment.currency);
        payment.refunded_amount := total;
        PERFORM market.payment_move(payment, payment.status, NULL, NULL);
    ELSIF NOT market.double_payment_refund(payment, NULL) THEN
        SELECT * INTO o FROM market.orders WHERE id = payment.subject_id AND payment.status = 'paid';
        IF FOUND AND NOT market.order_is_checked_in(o) THEN
            item := market.order_revoke(o, NULL);
        END IF;
        PERFORM market.payment_move(market.payment_lock(payment), 'refunded', NULL, NULL);
    END IF;
    RETURN item;
END
$$;
