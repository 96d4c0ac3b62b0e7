-- Acts on what a provider is known to have said: {provider, id, succeeded, under_review, reference, amount,
-- currency, page_id}. The body is the verdict. Money that is not what was asked for, or that comes a second
-- time, gets a payment of its own, so the attempt stays as it was.
CREATE OR REPLACE FUNCTION market.payment_settle(notice jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    payment  market.payments;
    money    market.payments;
    is_right boolean;
    obstacle text;
    refunded bigint;
BEGIN
    SELECT * INTO payment FROM market.payments
    WHERE id = flagfall.as_id(notice ->> 'id') AND provider = notice ->> 'provider';
    IF NOT FOUND THEN
        RETURN flagfall.answer('ok', '"unknown"');
    END IF;
    refunded := market.provider_refund_total(notice ->> 'reference');
    IF refunded IS NOT NULL THEN
        PERFORM market.item_lock(o) FROM market.orders AS o WHERE id = payment.subject_id;
    END IF;
    payment := market.payment_lock(payment);
    money := jsonb_populate_record(payment, notice);
    is_right := (money.amount, money.currency) = (payment.amount, payment.currency);

    IF notice -> 'under_review' = 'true' THEN
        IF is_right AND payment.status IN ('pending', 'failed') AND payment.reason IS NULL THEN
            PERFORM market.payment_move(money, 'pending', 'under_review', NULL);
            RETURN flagfall.answer('ok', '"under_review"');
        END IF;
    ELSIF NOT (notice -> 'succeeded')::boolean OR money.amount = 0 THEN
        -- The end of a page that nobody was given says nothing of the attempt.
        IF is_right AND payment.status = 'pending' AND money.page_id IS NOT DISTINCT FROM payment.page_id THEN
            PERFORM market.payment_move(payment, 'failed', NULL, NULL);
            RETURN flagfall.answer('ok', '"failed"');
        END IF;
    ELSIF NOT EXISTS (SELECT FROM market.payments WHERE subject_id = money.subject_id AND status NOT IN ('pending', 'failed')
                      AND (provider, reference, amount, currency)
                        = (money.provider, money.reference, money.amount, money.currency)) THEN
        obstacle := CASE WHEN is_right THEN market.payment_obstacle(payment) ELSE 'wrong_amount' END;
        IF NOT is_right OR payment.status NOT IN ('pending', 'failed') THEN
            money := jsonb_populate_record(money, jsonb_build_object(
                'id', flagfall.new_id(), 'version', 0, 'status', 'pending', 'reason', NULL, 'url', NULL,
                'refunded_amount', 0));
            INSERT INTO market.payments SELECT money.*;
        END IF;
        money := CASE WHEN obstacle IS NULL THEN market.payment_apply(money, NULL)
                      ELSE market.payment_move(money, 'unclaimed', obstacle, NULL) END;
        RETURN flagfall.answer('ok', to_jsonb(CASE WHEN is_right THEN money.status ELSE obstacle END),
                               jsonb_build_object('item', market.refund_apply(money, refunded)));
    END IF;
    RETURN flagfall.answer('ok', to_jsonb(CASE WHEN is_right THEN 'repeated' ELSE 'wrong_amount' END));
END
$$;
