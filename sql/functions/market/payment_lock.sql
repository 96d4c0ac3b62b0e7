-- Locks what a payment is for, and then the payment. A trip has no row here, so a name stands for it.
CREATE OR REPLACE FUNCTION market.payment_lock(payment market.payments) RETURNS market.payments LANGUAGE plpgsql AS $$
BEGIN
    IF payment.subject = 'order' THEN
        PERFORM FROM market.orders WHERE id = payment.subject_id FOR NO KEY UPDATE;
    ELSE
        PERFORM pg_advisory_xact_lock(uuid_hash_extended(payment.subject_id, 0));
    END IF;
    SELECT * INTO payment FROM market.payments WHERE id = payment.id FOR NO KEY UPDATE;
    RETURN payment;
END
$$;
