-- Starts an attempt to pay for an order, or for the `trip` that trip-svc has shown the caller. `terms` are the
-- provider's. The reply may be an attempt that was under way: see market.attempt_under_way.
CREATE OR REPLACE FUNCTION market.payment_begin(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    first   flagfall.result := market.key_lookup(command);
    o       market.orders := market.order_find(command ->> 'order_id', command -> 'caller');
    trip    jsonb := command -> 'trip';
    terms   jsonb := command -> 'terms';
    -- The driver can still record cash after the rider's attempts have run out.
    most    integer := CASE command #>> '{caller,role}' WHEN 'rider' THEN 20 WHEN 'driver' THEN 25 END;
    payment market.payments := market.payment_new(o, trip, command ->> 'provider');
    hitch   flagfall.result;
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    ELSIF payment.subject_id IS NULL THEN
        RETURN flagfall.answer('not_found');
    ELSIF trip -> 'fare_pending' = 'true' THEN
        RETURN flagfall.answer('fare_pending');
    -- An operator may want to write off a fare that a voucher has paid in full.
    ELSIF payment.amount = 0 AND NOT command @> '{"trip": {"has_spent_voucher": true}, "caller": {"role": "operator"},
                                                  "provider": "manual"}' THEN
        RETURN flagfall.refuse('nothing_due', format(
            'The %s is %s.', payment.subject, replace(coalesce(o.status, trip ->> 'status'), '_', ' ')));
    END IF;
    IF payment.currency ~ (terms ->> 'currencies_in_tens') THEN
        payment.amount := payment.amount / 10 * 10;
    END IF;
    PERFORM market.payment_lock(payment);
    hitch := coalesce(market.payment_refusal(payment), market.terms_refusal(payment, terms),
                      market.attempt_under_way(payment, command));
    IF hitch.outcome = 'created' THEN
        RETURN market.key_store(command, hitch);
    ELSIF hitch.outcome IS NOT NULL THEN
        RETURN hitch;
    ELSIF (SELECT count(*) >= most FROM market.payments WHERE subject_id = payment.subject_id) THEN
        RETURN flagfall.refuse('limit_reached', format('There have been %s attempts to pay for this.', most));
    END IF;
    payment.expires_at := least(payment.expires_at, now() + (terms -> 'page_s')::integer * interval '1 s');
    payment.inquire_at := market.next_inquiry(payment);
    INSERT INTO market.payments SELECT payment.*;
    RETURN market.key_store(command, flagfall.answer('created', market.payment_json(payment)));
END
$$;
