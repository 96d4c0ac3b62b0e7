-- Gives a locked payment a new status, and writes in the ledger where its money went.
CREATE OR REPLACE FUNCTION market.payment_move(payment market.payments, new_status text, why text, actor text)
RETURNS market.payments LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO market.ledger (at, payment_id, from_account, to_account, amount, currency, actor_id)
    SELECT now(), payment.id, source, target, payment.amount, payment.currency, actor
    FROM market.payment_account(payment, payment.status) AS source, market.payment_account(payment, new_status) AS target
    WHERE source <> target;
    UPDATE market.payments
    SET status = new_status, version = version + 1, reason = coalesce(why, reason), reference = payment.reference,
        inquire_at = NULL
    WHERE id = payment.id RETURNING * INTO STRICT payment;
    RETURN payment;
END
$$;
