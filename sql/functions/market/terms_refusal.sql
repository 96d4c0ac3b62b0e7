-- Why a provider with these terms would never take a payment, or a NULL outcome. `currencies` is a pattern.
CREATE OR REPLACE FUNCTION market.terms_refusal(payment market.payments, terms jsonb)
RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN payment.currency !~ (terms ->> 'currencies')
        THEN flagfall.fault('provider', format('does not take %s', payment.currency))
        WHEN payment.amount < (terms -> 'amount_min')::bigint
        THEN flagfall.fault('provider', format('takes at least %s', terms -> 'amount_min'))
        WHEN payment.amount > nullif((terms -> 'amount_max')::bigint, 0)
        THEN flagfall.fault('provider', format('takes at most %s', terms -> 'amount_max')) END
$$;
