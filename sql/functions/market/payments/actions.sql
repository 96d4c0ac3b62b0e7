-- What operators and drivers do to a payment by hand: confirm it, record its refund, or write it off.

-- Records that an operator or the trip's driver has received a manual payment's money, or that an operator has seen a
-- provider release money that it was reviewing. If the money would buy nothing, the caller is told so and can hand it
-- back.
CREATE OR REPLACE FUNCTION market.payment_confirm(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    payment market.payments := market.payment_find(command);
    refusal flagfall.result := market.payment_action_refusal(payment, command);
BEGIN
    IF refusal.outcome IS NOT NULL THEN
        RETURN refusal;
    END IF;
    payment := market.payment_lock(payment);
    refusal := market.payment_refusal(payment);
    IF refusal.outcome IS NOT NULL THEN
        RETURN refusal;
    ELSIF payment.provider <> 'manual' AND payment.reason IS DISTINCT FROM 'under_review' THEN
        RETURN flagfall.refuse('wrong_status', 'Only its provider can confirm this payment.');
    ELSIF payment.amount = 0 THEN
        RETURN flagfall.refuse('nothing_due', 'A voucher has paid the fare.');
    ELSIF payment.status <> 'pending' THEN
        RETURN flagfall.refuse('wrong_status', format('The payment is %s.', payment.status));
    END IF;
    payment.reference := coalesce(payment.reference, command ->> 'reference');
    payment := market.payment_mark_paid(payment, command #>> '{caller,id}');
    RETURN market.key_store(command, flagfall.answer('ok', market.payment_json(payment), '{}'));
END
$$;

-- Records that an operator has given money back: unclaimed money, money under review, a trip's fare, or either half of
-- a double payment.
CREATE OR REPLACE FUNCTION market.payment_refund(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    payment market.payments := market.payment_find(command);
    refusal flagfall.result := market.payment_action_refusal(payment, command);
    actor   text := command #>> '{caller,id}';
BEGIN
    IF refusal.outcome IS NOT NULL THEN
        RETURN refusal;
    END IF;
    payment := market.payment_lock(payment);
    IF payment.reason = 'under_review' THEN
        payment := market.payment_status_set(payment, 'unclaimed', 'failed_review', actor);
    END IF;
    IF market.double_payment_refund(payment, actor) THEN
        payment := market.payment_lock(payment);
    ELSIF payment.status = 'paid' AND payment.subject = 'order' THEN
        RETURN flagfall.refuse('wrong_status', 'Cancel the order first.');
    ELSIF payment.status NOT IN ('paid', 'unclaimed') THEN
        RETURN flagfall.refuse('wrong_status', format('The payment is %s.', replace(payment.status, '_', ' ')));
    ELSE
        payment := market.payment_status_set(payment, 'refunded', NULL, actor);
    END IF;
    RETURN market.payment_action_answer(payment, command);
END
$$;

-- Lets an operator write off a trip's fare or fee, through its pending manual payment, or unclaimed money that cannot
-- be returned.
CREATE OR REPLACE FUNCTION market.payment_write_off(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    payment market.payments := market.payment_find(command);
    refusal flagfall.result := market.payment_action_refusal(payment, command);
BEGIN
    IF refusal.outcome IS NOT NULL THEN
        RETURN refusal;
    END IF;
    payment := market.payment_lock(payment);
    IF (payment.status, payment.provider, payment.subject) = ('pending', 'manual', 'trip') THEN
        refusal := market.payment_refusal(payment);
    ELSIF payment.status <> 'unclaimed' THEN
        refusal := flagfall.refuse('wrong_status', 'It must be unclaimed, or a pending manual payment for a trip.');
    END IF;
    IF refusal.outcome IS NOT NULL THEN
        RETURN refusal;
    END IF;
    payment := market.payment_status_set(payment, 'written_off', NULL, command #>> '{caller,id}');
    RETURN market.payment_action_answer(payment, command);
END
$$;

-- The answer that an action on a payment gets without being carried out, or NULL: the replay of its idempotency key, or
-- a refusal. One id is the same person in every role, and nobody may vouch for their own money.
CREATE OR REPLACE FUNCTION market.payment_action_refusal(payment market.payments, command jsonb)
RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    replay flagfall.result := market.key_lookup(command);
BEGIN
    RETURN CASE WHEN replay.outcome IS NOT NULL THEN replay
                WHEN payment.id IS NULL THEN flagfall.answer('not_found')
                WHEN payment.payer_id = command #>> '{caller,id}' THEN flagfall.answer('own_deal') END;
END
$$;

-- Stores and returns the answer to an action that may have changed how a trip was settled. market-svc sends trip-svc
-- the `settlements` in its notes before it replies.
CREATE OR REPLACE FUNCTION market.payment_action_answer(payment market.payments, command jsonb)
RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    RETURN market.key_store(command, flagfall.answer('ok', market.payment_json(payment), jsonb_build_object(
        'settlements', market.settlements_json(ARRAY[payment.subject_id]))));
END
$$;

-- If the order or trip of a locked, paid payment was paid for twice, marks this payment as refunded and lets the other,
-- which had bought nothing, take its place. Returns whether it did.
CREATE OR REPLACE FUNCTION market.double_payment_refund(payment market.payments, actor text)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    duplicate market.payments;
BEGIN
    SELECT * INTO duplicate FROM market.payments
    WHERE payment.status = 'paid' AND subject_id = payment.subject_id
      AND (status, reason) = ('unclaimed', 'already_paid')
    ORDER BY refunded_amount, id LIMIT 1 FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    PERFORM market.payment_status_set(payment, 'refunded', 'paid_twice', actor);
    PERFORM market.payment_status_set(duplicate, 'paid', NULL, actor);
    RETURN true;
END
$$;
