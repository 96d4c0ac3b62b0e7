-- Starts an attempt to pay for an order, or for the `trip` that trip-svc has shown the caller.
-- `currencies` is a pattern for those that the provider takes, and `amount_max` its limit, or 0.
CREATE OR REPLACE FUNCTION market.payment_begin(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    first   flagfall.result := market.key_lookup(command);
    o       market.orders := market.order_find(command ->> 'order_id', command -> 'caller');
    trip    jsonb := command -> 'trip';
    state   text := coalesce(o.status, trip ->> 'status');
    -- The driver can still record cash after the rider's attempts have run out.
    most    integer := CASE command #>> '{caller,role}' WHEN 'rider' THEN 20 WHEN 'driver' THEN 25 END;
    payment market.payments := ROW(
        flagfall.new_id(), 1, 'pending', NULL, coalesce(o.id, (trip ->> 'id')::uuid),
        CASE WHEN o.id IS NULL THEN 'trip' ELSE 'order' END, coalesce(o.buyer_id, trip ->> 'rider_id'),
        trip ->> 'driver_id', command ->> 'provider', coalesce(o.amount, (trip #> '{due,amount}')::bigint),
        coalesce(o.currency, trip #>> '{due,currency}'), NULL, NULL, now(),
        least(o.deadline_at, now() + interval '1 hour'), NULL);
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    ELSIF state IS NULL THEN
        RETURN flagfall.answer('not_found');
    ELSIF EXISTS (SELECT FROM market.payments WHERE subject_id = payment.subject_id AND status = 'paid') THEN
        RETURN flagfall.answer('already_paid');
    ELSIF o.status <> 'held' OR payment.amount = 0 THEN
        RETURN flagfall.refuse('nothing_due', format('The %s is %s.', payment.subject, replace(state, '_', ' ')));
    ELSIF payment.currency !~ (command ->> 'currencies') THEN
        RETURN flagfall.fault('provider', format('does not take %s', payment.currency));
    ELSIF payment.amount > nullif((command -> 'amount_max')::bigint, 0) THEN
        RETURN flagfall.fault('provider', format('takes at most %s', command -> 'amount_max'));
    ELSIF (SELECT count(*) >= most FROM market.payments WHERE subject_id = payment.subject_id) THEN
        RETURN flagfall.refuse('limit_reached', format('There have been %s attempts to pay for this.', most));
    END IF;
    payment.inquire_at := CASE payment.provider WHEN 'vnpay' THEN payment.expires_at + interval '15 min' END;
    INSERT INTO market.payments SELECT payment.*;
    RETURN market.key_store(command, flagfall.answer('created', market.payment_json(payment)));
END
$$;
