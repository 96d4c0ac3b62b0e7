-- Gives a locked payment a new status, and writes in the ledger where its money went. It stores the
-- `reference` and the `refunded_amount` that it is given.
CREATE OR REPLACE FUNCTION market.payment_move(payment market.payments, new_status text, why text, actor text)
RETURNS market.payments LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO market.ledger (at, payment_id, from_account, to_account, amount, currency, actor_id)
    SELECT now(), payment.id, source, target, payment.amount - payment.refunded_amount, payment.currency, actor
    FROM market.payment_account(payment, payment.status) AS source, market.payment_account(payment, new_status) AS target
    WHERE source <> target;
    UPDATE market.payments
    SET status = new_status, version = version + 1, reference = payment.reference,
        reason = CASE WHEN new_status <> 'paid' THEN coalesce(why, nullif(reason, 'under_review')) END,
        refunded_amount = CASE new_status WHEN 'refunded' THEN amount ELSE payment.refunded_amount END,
        inquire_at = CASE new_status WHEN 'pending' THEN coalesce(inquire_at, now()) END
    WHERE id = payment.id RETURNING * INTO STRICT payment;
    IF market.is_settlement(payment) THEN
        PERFORM market.pages_close(ARRAY[payment.subject_id]);
        INSERT INTO market.outbox (trip_id) SELECT payment.subject_id WHERE payment.subject = 'trip';
    END IF;
    RETURN payment;
END
$$;
