-- Records that an operator has given money back: unclaimed money, money under review, a trip's fare, or
-- either half of a double payment.
CREATE OR REPLACE FUNCTION market.payment_refund(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    payment market.payments := market.payment_find(command);
    hitch   flagfall.result := market.payment_action_refusal(payment, command);
    actor   text := command #>> '{caller,id}';
BEGIN
    IF hitch.outcome IS NOT NULL THEN
        RETURN hitch;
    END IF;
    payment := market.payment_lock(payment);
    IF payment.reason = 'under_review' THEN
        payment := market.payment_move(payment, 'unclaimed', 'failed_review', actor);
    END IF;
    IF market.double_payment_refund(payment, actor) THEN
        payment := market.payment_lock(payment);
    ELSIF payment.status = 'paid' AND payment.subject = 'order' THEN
        RETURN flagfall.refuse('wrong_status', 'Cancel the order first.');
    ELSIF payment.status NOT IN ('paid', 'unclaimed') THEN
        RETURN flagfall.refuse('wrong_status', format('The payment is %s.', replace(payment.status, '_', ' ')));
    ELSE
        payment := market.payment_move(payment, 'refunded', NULL, actor);
    END IF;
    RETURN market.key_store(command, flagfall.answer('ok', market.payment_json(payment), jsonb_build_object(
        'settlements', market.settlements_json(ARRAY[payment.subject_id]))));
END
$$;
