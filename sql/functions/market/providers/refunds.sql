-- Records the refunds and lost disputes that Stripe reports. Such a report may come before that of the payment itself,
-- so the totals are kept by Stripe's reference in market.provider_refunds, where the payment finds them when it comes.

-- Records Stripe's notice about the money with this `reference`: that its refunds now total `amount` or, if
-- `is_dispute`, that a lost dispute has taken that much besides. The body of the answer is the verdict.
CREATE OR REPLACE FUNCTION market.refund_notice_record(notice jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    money_reference text := notice ->> 'reference';
    reported        bigint := notice -> 'amount';
    is_dispute      boolean := notice -> 'is_dispute';
    payment         market.payments;
    total           bigint;
BEGIN
    INSERT INTO market.provider_refunds AS known
    VALUES (money_reference, CASE WHEN is_dispute THEN 0 ELSE reported END,
            CASE WHEN is_dispute THEN reported ELSE 0 END)
    ON CONFLICT (reference) DO UPDATE
    SET refunded = greatest(known.refunded, excluded.refunded), disputed = greatest(known.disputed, excluded.disputed);
    total := market.provider_refund_total(money_reference);
    SELECT * INTO payment FROM market.payments
    WHERE provider = 'stripe' AND reference = money_reference ORDER BY id LIMIT 1;
    IF NOT FOUND THEN
        RETURN flagfall.answer('ok', '"unknown"');
    END IF;
    PERFORM market.order_item_lock(o) FROM market.orders AS o WHERE id = payment.subject_id;
    payment := market.payment_lock(payment);
    IF least(total, payment.amount) <= payment.refunded_amount THEN
        RETURN flagfall.answer('ok', '"repeated"');
    END IF;
    RETURN flagfall.answer('ok', '"refunded"', jsonb_build_object('item', market.provider_refund_apply(payment, total)));
END
$$;

-- How much of the money with this reference Stripe has reported as returned, or NULL. The lock makes the notice of a
-- payment and the notice of its refund run one after the other, so that the later one sees the earlier.
CREATE OR REPLACE FUNCTION market.provider_refund_total(money text) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended('money ' || nullif(money, ''), 0));
    RETURN (SELECT refunded + disputed FROM market.provider_refunds WHERE reference = money);
END
$$;

-- Records that a provider has by now returned `total` of a locked payment, unless that is NULL. A full refund also
-- cancels an order that has not been checked in, whose sale or auction must be locked. Returns that sale or auction if
-- it has changed.
CREATE OR REPLACE FUNCTION market.provider_refund_apply(payment market.payments, total bigint)
RETURNS jsonb LANGUAGE plpgsql AS $$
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
        PERFORM market.payment_status_set(payment, payment.status, NULL, NULL);
    ELSIF NOT market.double_payment_refund(payment, NULL) THEN
        SELECT * INTO o FROM market.orders WHERE id = payment.subject_id AND payment.status = 'paid';
        IF FOUND AND NOT market.order_is_checked_in(o) THEN
            item := market.order_revoke(o, NULL);
        END IF;
        PERFORM market.payment_status_set(market.payment_lock(payment), 'refunded', NULL, NULL);
    END IF;
    RETURN item;
END
$$;
