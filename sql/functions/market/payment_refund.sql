-- Records that an operator has given money back: unclaimed money, or a trip's fare.
CREATE OR REPLACE FUNCTION market.payment_refund(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    first   flagfall.result := market.key_lookup(command);
    payment market.payments := market.payment_find(command);
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    ELSIF payment.id IS NULL THEN
        RETURN flagfall.answer('not_found');
    END IF;
    payment := market.payment_lock(payment);
    IF payment.status = 'paid' AND payment.subject = 'order' THEN
        RETURN flagfall.refuse('wrong_status', 'Cancel the order first.');
    ELSIF payment.status NOT IN ('paid', 'unclaimed') THEN
        RETURN flagfall.refuse('wrong_status', format('The payment is %s.', payment.status));
    END IF;
    payment := market.payment_move(payment, 'refunded', NULL, command #>> '{caller,id}');
    RETURN market.key_store(command, flagfall.answer('ok', market.payment_json(payment)));
END
$$;
