-- Where a payment's money is while it has this status. A fare that is written off has brought in none.
CREATE OR REPLACE FUNCTION market.payment_account(payment market.payments, status text)
RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN status = 'paid' THEN payment.subject || 's'
                WHEN status = 'unclaimed' OR status = 'written_off' AND payment.reason IS NOT NULL THEN status
                ELSE payment.provider END
$$;
