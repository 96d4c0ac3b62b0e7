-- Acts on a provider's verified callback: {provider, id, succeeded, reference, amount, currency}.
-- The body is the verdict. Money that is not what was asked for, or that comes a second time, gets
-- a payment of its own, so the attempt stays as it was.
CREATE OR REPLACE FUNCTION market.payment_settle(notice jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    payment  market.payments;
    money    market.payments;
    is_right boolean;
    obstacle text;
BEGIN
    SELECT * INTO payment FROM market.payments
    WHERE id = flagfall.as_id(notice ->> 'id') AND provider = notice ->> 'provider';
    IF NOT FOUND THEN
        RETURN flagfall.answer('ok', '"unknown"');
    END IF;
    payment := market.payment_lock(payment);
    money := jsonb_populate_record(payment, notice);
    is_right := (money.amount, money.currency) = (payment.amount, payment.currency);

    IF NOT (notice -> 'succeeded')::boolean OR money.amount = 0 THEN
        IF is_right AND payment.status = 'pending' THEN
            PERFORM market.payment_move(payment, 'failed', NULL, NULL);
            RETURN flagfall.answer('ok', '"failed"');
        END IF;
    ELSIF NOT EXISTS (SELECT FROM market.payments WHERE subject_id = money.subject_id
                      AND (provider, reference, amount, currency)
                        = (money.provider, money.reference, money.amount, money.currency)) THEN
        obstacle := CASE WHEN is_right THEN market.payment_obstacle(payment) ELSE 'wrong_amount' END;
        IF NOT is_right OR payment.status NOT IN ('pending', 'failed') THEN
            money := jsonb_populate_record(money, jsonb_build_object(
                'id', flagfall.new_id(), 'version', 0, 'status', 'pending', 'reason', NULL, 'url', NULL));
            INSERT INTO market.payments SELECT money.*;
        END IF;
        money := CASE WHEN obstacle IS NULL THEN market.payment_apply(money, NULL)
                      ELSE market.payment_move(money, 'unclaimed', obstacle, NULL) END;
        RETURN flagfall.answer('ok', to_jsonb(CASE WHEN is_right THEN money.status ELSE obstacle END), '{}');
    END IF;
    RETURN flagfall.answer('ok', to_jsonb(CASE WHEN is_right THEN 'repeated' ELSE 'wrong_amount' END));
END
$$;
