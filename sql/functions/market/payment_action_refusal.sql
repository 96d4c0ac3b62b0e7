-- What a command that acts on a payment is answered instead, or a NULL outcome: the first answer to its key, or
-- a refusal. An id is one person in every role, and nobody vouches for their own money.
CREATE OR REPLACE FUNCTION market.payment_action_refusal(payment market.payments, command jsonb)
RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    first flagfall.result := market.key_lookup(command);
BEGIN
    RETURN CASE WHEN first.outcome IS NOT NULL THEN first
                WHEN payment.id IS NULL THEN flagfall.answer('not_found')
                WHEN payment.payer_id = command #>> '{caller,id}' THEN flagfall.answer('own_deal') END;
END
$$;
