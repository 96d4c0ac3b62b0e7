-- One of the caller's payments.
CREATE OR REPLACE FUNCTION market.payment_get(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    payment market.payments := market.payment_find(command);
BEGIN
    RETURN CASE WHEN payment.id IS NULL THEN flagfall.answer('not_found')
                ELSE flagfall.answer('ok', market.payment_json(payment)) END;
END
$$;
