-- Records what a payment provider has said about an attempt, in a callback or in answer to an inquiry. Providers repeat
-- themselves and call in any order, so recording a notice twice changes nothing.

-- Records a verified notice: {provider, id, succeeded, under_review, reference, amount, currency, page_id}. The body of
-- the answer is the verdict, as market-svc/providers/notices.h lists them. Money of the wrong amount, or money that
-- comes a second time, gets a payment of its own, and the attempt stays as it was.
CREATE OR REPLACE FUNCTION market.payment_notice_record(notice jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    payment        market.payments;
    received       market.payments;
    amount_matches boolean;
    obstacle       text;
    refunded       bigint;
BEGIN
    SELECT * INTO payment FROM market.payments
    WHERE id = flagfall.as_id(notice ->> 'id') AND provider = notice ->> 'provider';
    IF NOT FOUND THEN
        RETURN flagfall.answer('ok', '"unknown"');
    END IF;
    refunded := market.provider_refund_total(notice ->> 'reference');
    IF refunded IS NOT NULL THEN
        PERFORM market.order_item_lock(o) FROM market.orders AS o WHERE id = payment.subject_id;
    END IF;
    payment := market.payment_lock(payment);
    received := jsonb_populate_record(payment, notice);
    amount_matches := (received.amount, received.currency) = (payment.amount, payment.currency);

    IF notice -> 'under_review' = 'true' THEN
        IF amount_matches AND payment.status IN ('pending', 'failed') AND payment.reason IS NULL THEN
            PERFORM market.payment_status_set(received, 'pending', 'under_review', NULL);
            RETURN flagfall.answer('ok', '"under_review"');
        END IF;
    ELSIF NOT (notice -> 'succeeded')::boolean OR received.amount = 0 THEN
        -- Only the failure of the page that the payer was given counts, not that of a spare from a double tap.
        IF amount_matches AND payment.status = 'pending' AND received.page_id IS NOT DISTINCT FROM payment.page_id THEN
            PERFORM market.payment_status_set(payment, 'failed', NULL, NULL);
            RETURN flagfall.answer('ok', '"failed"');
        END IF;
    ELSIF NOT EXISTS (SELECT FROM market.payments
                      WHERE subject_id = received.subject_id AND status NOT IN ('pending', 'failed')
                        AND (provider, reference, amount, currency)
                          = (received.provider, received.reference, received.amount, received.currency)) THEN
        obstacle := CASE WHEN amount_matches THEN market.payment_obstacle(payment) ELSE 'wrong_amount' END;
        IF NOT amount_matches OR payment.status NOT IN ('pending', 'failed') THEN
            received := jsonb_populate_record(received, jsonb_build_object(
                'id', flagfall.new_id(), 'version', 0, 'status', 'pending', 'reason', NULL, 'url', NULL,
                'refunded_amount', 0));
            INSERT INTO market.payments SELECT received.*;
        END IF;
        received := CASE WHEN obstacle IS NULL THEN market.payment_mark_paid(received, NULL)
                      ELSE market.payment_status_set(received, 'unclaimed', obstacle, NULL) END;
        RETURN flagfall.answer('ok', to_jsonb(CASE WHEN amount_matches THEN received.status ELSE obstacle END),
                               jsonb_build_object('item', market.provider_refund_apply(received, refunded)));
    END IF;
    RETURN flagfall.answer('ok', to_jsonb(CASE WHEN amount_matches THEN 'repeated' ELSE 'wrong_amount' END));
END
$$;
