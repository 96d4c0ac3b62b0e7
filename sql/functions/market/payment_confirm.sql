-- An operator, or the trip's driver, has a manual payment's money in hand, or an operator has seen a provider
-- release what it was reviewing. If the money would buy nothing they are told so, and can hand it back.
CREATE OR REPLACE FUNCTION market.payment_confirm(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    payment market.payments := market.payment_find(command);
    hitch   flagfall.result := market.payment_action_refusal(payment, command);
BEGIN
    IF hitch.outcome IS NOT NULL THEN
        RETURN hitch;
    END IF;
    payment := market.payment_lock(payment);
    hitch := market.payment_refusal(payment);
    IF hitch.outcome IS NOT NULL THEN
        RETURN hitch;
    ELSIF payment.provider <> 'manual' AND payment.reason IS DISTINCT FROM 'under_review' THEN
        RETURN flagfall.refuse('wrong_status', 'Only its provider can confirm this payment.');
    ELSIF payment.amount = 0 THEN
        RETURN flagfall.refuse('nothing_due', 'A voucher has paid the fare.');
    ELSIF payment.status <> 'pending' THEN
        RETURN flagfall.refuse('wrong_status', format('The payment is %s.', payment.status));
    END IF;
    payment.reference := coalesce(payment.reference, command ->> 'reference');
    payment := market.payment_apply(payment, command #>> '{caller,id}');
    RETURN market.key_store(command, flagfall.answer('ok', market.payment_json(payment), '{}'));
END
$$;
