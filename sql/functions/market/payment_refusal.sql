-- Why no money should be asked for or taken for a locked payment, or a NULL outcome.
CREATE OR REPLACE FUNCTION market.payment_refusal(payment market.payments)
RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    obstacle text := market.payment_obstacle(payment);
    o        market.orders;
BEGIN
    SELECT * INTO o FROM market.orders WHERE id = payment.subject_id;
    RETURN CASE
        WHEN obstacle IN ('already_paid', 'rider_suspended', 'merchant_suspended') THEN flagfall.answer(obstacle)
        WHEN obstacle = 'already_settled' THEN flagfall.refuse('nothing_due', 'It has been refunded or written off.')
        WHEN obstacle IS NOT NULL OR o.deadline_at <= now()
        THEN flagfall.refuse('nothing_due', format('The order is %s.', replace(o.status, 'held', 'expired'))) END;
END
$$;
