-- Takes the money of a locked payment that has no obstacle, and gives what it buys.
CREATE OR REPLACE FUNCTION market.payment_apply(payment market.payments, actor text)
RETURNS market.payments LANGUAGE plpgsql AS $$
BEGIN
    IF payment.subject = 'order' THEN
        UPDATE market.orders SET status = 'paid', version = version + 1, deadline_at = NULL WHERE id = payment.subject_id;
        PERFORM market.passes_issue(ARRAY[payment.subject_id]);
    END IF;
    RETURN market.payment_move(payment, 'paid', NULL, actor);
END
$$;
