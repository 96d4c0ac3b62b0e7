-- Acts on Stripe's word that it has refunded `amount` in all of the money with this `reference`. The body is the verdict.
CREATE OR REPLACE FUNCTION market.refund_settle(notice jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    refunded bigint := greatest((notice -> 'amount')::bigint, market.early_refund_take(notice ->> 'reference'));
    payment  market.payments;
BEGIN
    SELECT * INTO payment FROM market.payments
    WHERE provider = 'stripe' AND reference = notice ->> 'reference' ORDER BY id LIMIT 1;
    IF NOT FOUND THEN
        -- Those that nothing claims are of another shop on the same account.
        DELETE FROM market.early_refunds WHERE heard_at < now() - interval '7 days';
        INSERT INTO market.early_refunds VALUES (notice ->> 'reference', refunded);
        RETURN flagfall.answer('ok', '"unknown"');
    END IF;
    PERFORM market.item_lock(o) FROM market.orders AS o WHERE id = payment.subject_id;
    payment := market.payment_lock(payment);
    IF refunded <= payment.refunded_amount THEN
        RETURN flagfall.answer('ok', '"repeated"');
    END IF;
    RETURN flagfall.answer('ok', '"refunded"', jsonb_build_object('item', market.refund_apply(payment, refunded)));
END
$$;
