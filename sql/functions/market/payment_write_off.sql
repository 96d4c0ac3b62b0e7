-- An operator gives up on money: a trip's fare or fee, by its manual payment, or unclaimed money that cannot be
-- returned.
CREATE OR REPLACE FUNCTION market.payment_write_off(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    payment market.payments := market.payment_find(command);
    hitch   flagfall.result := market.payment_action_refusal(payment, command);
BEGIN
    IF hitch.outcome IS NOT NULL THEN
        RETURN hitch;
    END IF;
    payment := market.payment_lock(payment);
    IF (payment.status, payment.provider, payment.subject) = ('pending', 'manual', 'trip') THEN
        hitch := market.payment_refusal(payment);
    ELSIF payment.status <> 'unclaimed' THEN
        hitch := flagfall.refuse('wrong_status', 'It must be unclaimed, or a pending manual payment for a trip.');
    END IF;
    IF hitch.outcome IS NOT NULL THEN
        RETURN hitch;
    END IF;
    payment := market.payment_move(payment, 'written_off', NULL, command #>> '{caller,id}');
    RETURN market.key_store(command, flagfall.answer('ok', market.payment_json(payment), jsonb_build_object(
        'settlements', market.settlements_json(ARRAY[payment.subject_id]))));
END
$$;
