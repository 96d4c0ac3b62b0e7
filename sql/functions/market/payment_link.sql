-- Keeps the address of the provider's page: in the payment, and in the answer that the command's key repeats.
CREATE OR REPLACE FUNCTION market.payment_link(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    payment market.payments;
BEGIN
    UPDATE market.payments SET url = coalesce(url, command ->> 'url') WHERE id = (command ->> 'id')::uuid
    RETURNING * INTO STRICT payment;
    UPDATE market.idempotency_keys SET body = market.payment_json(payment)
    WHERE caller = flagfall.key_owner(command) AND key = command #>> '{idempotency,key}';
    RETURN flagfall.answer('created', market.payment_json(payment));
END
$$;
