-- Keeps the provider's page: in the payment, and in the answer that the command's key repeats. Of several pages
-- the first is kept, and an attempt that has ended meanwhile gets none.
CREATE OR REPLACE FUNCTION market.payment_link(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    payment market.payments;
BEGIN
    UPDATE market.payments SET url = command ->> 'url', page_id = command ->> 'page_id'
    WHERE id = (command ->> 'id')::uuid AND url IS NULL AND status = 'pending';
    SELECT * INTO STRICT payment FROM market.payments WHERE id = (command ->> 'id')::uuid;
    IF payment.url IS NULL THEN
        RETURN flagfall.refuse('nothing_due', 'This attempt has ended.');
    END IF;
    UPDATE market.idempotency_keys SET body = market.payment_json(payment)
    WHERE caller = flagfall.key_owner(command) AND key = command #>> '{idempotency,key}';
    RETURN flagfall.answer('created', market.payment_json(payment));
END
$$;
