-- What the pending attempts for the same locked order or trip mean for a new one, so that nobody has two pages
-- to pay on. The outcome is NULL if it may start, and otherwise:
--   created            one with the same provider is open, and is given back instead
--   accepted           ask the provider to end this other one, and come again with `has_asked`
--   payment_under_way  that other one can still take money, or has taken it
CREATE OR REPLACE FUNCTION market.attempt_under_way(wanted market.payments, command jsonb)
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
    -- Cash that a driver or an operator has in hand is recorded, whatever a provider does.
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
