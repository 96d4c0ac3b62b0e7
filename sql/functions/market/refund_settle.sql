-- Acts on Stripe's word about the money with this `reference`: that it has refunded `amount` in all or, if it
-- `is_dispute`, has lost that much besides. The body is the verdict.
CREATE OR REPLACE FUNCTION market.refund_settle(notice jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    money      text := notice ->> 'reference';
    told       bigint := notice -> 'amount';
    is_dispute boolean := notice -> 'is_dispute';
    payment    market.payments;
    total      bigint;
BEGIN
    INSERT INTO market.provider_refunds AS known
    VALUES (money, CASE WHEN is_dispute THEN 0 ELSE told END, CASE WHEN is_dispute THEN told ELSE 0 END)
    ON CONFLICT (reference) DO UPDATE
    SET refunded = greatest(known.refunded, excluded.refunded), disputed = greatest(known.disputed, excluded.disputed);
    total := market.provider_refund_total(money);
    SELECT * INTO payment FROM market.payments
    WHERE provider = 'stripe' AND reference = money ORDER BY id LIMIT 1;
    IF NOT FOUND THEN
        RETURN flagfall.answer('ok', '"unknown"');
    END IF;
    PERFORM market.item_lock(o) FROM market.orders AS o WHERE id = payment.subject_id;
    payment := market.payment_lock(payment);
    IF least(total, payment.amount) <= payment.refunded_amount THEN
        RETURN flagfall.answer('ok', '"repeated"');
    END IF;
    RETURN flagfall.answer('ok', '"refunded"', jsonb_build_object('item', market.refund_apply(payment, total)));
END
$$;
