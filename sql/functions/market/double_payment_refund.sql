-- If a locked, paid payment has a double that bought nothing, refunds it and lets that one pay instead. Returns
-- whether it did.
CREATE OR REPLACE FUNCTION market.double_payment_refund(payment market.payments, actor text)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    spare market.payments;
BEGIN
    SELECT * INTO spare FROM market.payments
    WHERE payment.status = 'paid' AND subject_id = payment.subject_id AND (status, reason) = ('unclaimed', 'already_paid')
    ORDER BY refunded_amount, id LIMIT 1 FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    PERFORM market.payment_move(payment, 'refunded', 'paid_twice', actor);
    PERFORM market.payment_move(spare, 'paid', NULL, actor);
    RETURN true;
END
$$;
