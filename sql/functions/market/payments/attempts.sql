-- Starts an attempt to pay, and stores the provider's payment page for it. market-svc/payments/payments.c calls these.

-- Starts an attempt to pay for an order, or for the `trip` whose dues trip-svc has given. `terms` says what the
-- provider accepts. The answer may instead concern an attempt that is already under way: see
-- market.payment_attempt_conflict.
CREATE OR REPLACE FUNCTION market.payment_begin(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    replay       flagfall.result := market.key_lookup(command);
    o            market.orders := market.order_find(command ->> 'order_id', command -> 'caller');
    trip         jsonb := command -> 'trip';
    terms        jsonb := command -> 'terms';
    -- A driver is allowed more attempts, so that cash can still be recorded after the rider has used up theirs.
    attempts_max integer := CASE command #>> '{caller,role}' WHEN 'rider' THEN 20 WHEN 'driver' THEN 25 END;
    payment      market.payments := market.payment_new(o, trip, command ->> 'provider');
    refusal      flagfall.result;
BEGIN
    IF replay.outcome IS NOT NULL THEN
        RETURN replay;
    ELSIF payment.subject_id IS NULL THEN
        RETURN flagfall.answer('not_found');
    ELSIF trip -> 'fare_pending' = 'true' THEN
        RETURN flagfall.answer('fare_pending');
    -- With nothing due, only an operator may go on, in order to write off a fare that a voucher has paid in full.
    ELSIF payment.amount = 0 AND NOT command @> '{"trip": {"has_spent_voucher": true}, "caller": {"role": "operator"},
                                                  "provider": "manual"}' THEN
        RETURN flagfall.refuse('nothing_due', format(
            'The %s is %s.', payment.subject, replace(coalesce(o.status, trip ->> 'status'), '_', ' ')));
    END IF;
    IF payment.currency ~ (terms ->> 'currencies_in_tens') THEN
        payment.amount := payment.amount / 10 * 10;
    END IF;
    PERFORM market.payment_lock(payment);
    refusal := coalesce(market.payment_refusal(payment), market.provider_terms_refusal(payment, terms),
                      market.payment_attempt_conflict(payment, command));
    IF refusal.outcome = 'created' THEN
        RETURN market.key_store(command, refusal);
    ELSIF refusal.outcome IS NOT NULL THEN
        RETURN refusal;
    ELSIF (SELECT count(*) >= attempts_max FROM market.payments WHERE subject_id = payment.subject_id) THEN
        RETURN flagfall.refuse('limit_reached', format('There have been %s attempts to pay for this.', attempts_max));
    END IF;
    payment.expires_at := least(payment.expires_at, now() + (terms -> 'page_s')::integer * interval '1 s');
    payment.inquire_at := market.inquiry_next_at(payment);
    INSERT INTO market.payments SELECT payment.*;
    RETURN market.key_store(command, flagfall.answer('created', market.payment_json(payment)));
END
$$;

-- Builds an attempt without storing it. It is for the order, or else for what trip-svc says that the trip has due.
CREATE OR REPLACE FUNCTION market.payment_new(o market.orders, trip jsonb, provider text)
RETURNS market.payments LANGUAGE sql AS $$
    SELECT ROW(
        flagfall.new_id(), 1, 'pending', NULL, coalesce(o.id, (trip ->> 'id')::uuid),
        CASE WHEN o.id IS NULL THEN 'trip' ELSE 'order' END, coalesce(o.buyer_id, trip ->> 'rider_id'),
        trip ->> 'driver_id', provider, coalesce(o.amount, (trip #> '{due,amount}')::bigint),
        coalesce(o.currency, trip #>> '{due,currency}'), NULL, NULL, now(),
        least(o.deadline_at, now() + interval '@PAYMENT_ATTEMPT_MAX_S@ s'), NULL, 0, NULL, false)::market.payments
$$;

-- The refusal of a payment that a provider with these terms would never take, or NULL. `currencies` is a regular
-- expression.
CREATE OR REPLACE FUNCTION market.provider_terms_refusal(payment market.payments, terms jsonb)
RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN payment.currency !~ (terms ->> 'currencies')
        THEN flagfall.invalid_field('provider', format('does not take %s', payment.currency))
        WHEN payment.amount < (terms -> 'amount_min')::bigint
        THEN flagfall.invalid_field('provider', format('takes at least %s', terms -> 'amount_min'))
        WHEN payment.amount > nullif((terms -> 'amount_max')::bigint, 0)
        THEN flagfall.invalid_field('provider', format('takes at most %s', terms -> 'amount_max')) END
$$;

-- Weighs a new attempt against the pending ones for the same locked order or trip, so that nobody has two pages to pay
-- on. Returns NULL if the new one may start, and otherwise one of these outcomes:
--   created            An attempt with the same provider is open, and is returned in place of the new one.
--   accepted           market-svc must ask the provider to end the attempt in the body, and call again with `has_asked`.
--   payment_under_way  That other attempt can still take money, or has already taken it.
CREATE OR REPLACE FUNCTION market.payment_attempt_conflict(wanted market.payments, command jsonb)
RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    same  market.payments;
    other market.payments;
BEGIN
    SELECT * INTO same FROM market.payments
    WHERE subject_id = wanted.subject_id AND status = 'pending' AND reason IS NULL
      AND (provider, amount) = (wanted.provider, wanted.amount) AND (provider = 'manual' OR expires_at > now())
    ORDER BY id DESC LIMIT 1;
    SELECT * INTO other FROM market.payments
    WHERE subject_id = wanted.subject_id AND status = 'pending' AND provider <> 'manual' AND same.url IS NULL
      AND id IS DISTINCT FROM same.id
    ORDER BY reason IS NULL, expires_at DESC LIMIT 1;

    IF other.id IS NOT NULL AND NOT command ? 'has_asked' THEN
        RETURN flagfall.answer('accepted', market.inquiry_json(other));
    -- Cash that a driver or an operator has already received is recorded even while a provider's page is open.
    ELSIF (other.expires_at > now() OR other.reason = 'under_review')
          AND (wanted.provider <> 'manual' OR command #>> '{caller,role}' = 'rider') THEN
        RETURN flagfall.refuse('payment_under_way', CASE other.reason
            WHEN 'under_review' THEN format('%s has taken the money, and is reviewing it.', other.provider)
            ELSE format('A page of %s is open until %s. Pay or cancel there.', other.provider,
                        flagfall.rfc3339(other.expires_at)) END);
    END IF;
    RETURN CASE WHEN same.id IS NOT NULL THEN flagfall.answer('created', market.payment_json(same)) END;
END
$$;

-- Stores the address of the provider's page, both in the payment and in the answer that the command's idempotency key
-- replays. If two requests have each made a page, the first is kept. An attempt that has ended meanwhile gets none.
CREATE OR REPLACE FUNCTION market.payment_page_store(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    payment market.payments;
BEGIN
    UPDATE market.payments SET url = command ->> 'url', page_id = command ->> 'page_id'
    WHERE id = (command ->> 'id')::uuid AND url IS NULL AND status = 'pending';
    SELECT * INTO STRICT payment FROM market.payments WHERE id = (command ->> 'id')::uuid;
    IF payment.url IS NULL THEN
        RETURN flagfall.refuse('nothing_due', 'This attempt has ended.');
    END IF;
    UPDATE market.idempotency_keys SET body = market.payment_json(payment)
    WHERE caller = flagfall.key_owner(command) AND key = command #>> '{idempotency,key}';
    RETURN flagfall.answer('created', market.payment_json(payment));
END
$$;
