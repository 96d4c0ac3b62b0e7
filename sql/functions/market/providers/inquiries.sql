-- Schedules the inquiries that ask a provider about a pending payment, in case its callback was lost.

-- Claims one pending payment that its `provider` is due to be asked about, and schedules the next inquiry in case this
-- one settles nothing. The page that expires first goes first, since an order's hold may be waiting for the answer.
CREATE OR REPLACE FUNCTION market.inquiry_claim(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    payment market.payments;
BEGIN
    PERFORM flagfall.commit_lazily();
    UPDATE market.payments AS claimed SET inquire_at = market.inquiry_next_at(claimed)
    WHERE id = (SELECT id FROM market.payments WHERE inquire_at <= now() AND provider = command ->> 'provider'
                ORDER BY was_asked_at_end, expires_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
    RETURNING * INTO payment;
    RETURN CASE WHEN FOUND THEN flagfall.answer('ok', market.inquiry_json(payment))
                ELSE flagfall.answer('not_found') END;
END
$$;

-- When to ask a pending payment's provider about it next. The waits double from 15 s up to a day, and start again when
-- the page expires. One inquiry comes 5 s before that, while the money can still buy a held order.
CREATE OR REPLACE FUNCTION market.inquiry_next_at(payment market.payments) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN payment.provider = 'manual' THEN NULL
        WHEN payment.expires_at <= now()
        THEN now() + least(greatest(now() - payment.expires_at, interval '15 s'), interval '1 day')
        WHEN payment.expires_at <= now() + interval '5 s' THEN payment.expires_at
        ELSE least(now() + greatest(now() - payment.created_at, interval '15 s'),
                   payment.expires_at - interval '5 s') END
$$;

-- A payment with all that market-svc needs to ask its provider about it.
CREATE OR REPLACE FUNCTION market.inquiry_json(payment market.payments) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT market.payment_json(payment)
        || jsonb_build_object('page_id', payment.page_id, 'is_over', payment.expires_at <= now())
$$;

-- Records that a payment's provider has been asked since its page expired, so that the order's hold need wait no
-- longer.
CREATE OR REPLACE FUNCTION market.final_inquiry_record(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    PERFORM flagfall.commit_lazily();
    UPDATE market.payments SET was_asked_at_end = true
    WHERE id = (command ->> 'id')::uuid AND status = 'pending' AND NOT was_asked_at_end;
    RETURN flagfall.answer('ok');
END
$$;
