-- An operator, or the trip's driver, has a manual payment's money in hand. If it would buy nothing
-- they are told so, and can hand it back.
CREATE OR REPLACE FUNCTION market.payment_confirm(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    first    flagfall.result := market.key_lookup(command);
    payment  market.payments := market.payment_find(command);
    obstacle text;
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    ELSIF payment.id IS NULL THEN
        RETURN flagfall.answer('not_found');
    END IF;
    payment := market.payment_lock(payment);
    obstacle := market.payment_obstacle(payment);
    IF obstacle = 'already_paid' THEN
        RETURN flagfall.answer(obstacle);
    ELSIF obstacle IS NOT NULL THEN
        RETURN flagfall.refuse('nothing_due', format('The %s.', replace(obstacle, '_', ' is ')));
    ELSIF payment.provider <> 'manual' THEN
        RETURN flagfall.refuse('wrong_status', 'Only its provider can confirm this payment.');
    ELSIF payment.status <> 'pending' THEN
        RETURN flagfall.refuse('wrong_status', format('The payment is %s.', payment.status));
    END IF;
    payment.reference := command ->> 'reference';
    payment := market.payment_apply(payment, command #>> '{caller,id}');
    RETURN market.key_store(command, flagfall.answer('ok', market.payment_json(payment), '{}'));
END
$$;
