-- Where a payment's money is while it has this status.
CREATE OR REPLACE FUNCTION market.payment_account(payment market.payments, status text)
RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE status WHEN 'paid' THEN payment.subject || 's' WHEN 'unclaimed' THEN status ELSE payment.provider END
$$;
