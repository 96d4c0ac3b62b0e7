-- When next to ask a pending payment's provider about it. The waits double, from 15 s to a day, and begin
-- again at the page's end. One turn comes just before that, while the money can still buy a held order.
CREATE OR REPLACE FUNCTION market.next_inquiry(payment market.payments) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN payment.provider = 'manual' THEN NULL
        WHEN payment.expires_at <= now()
        THEN now() + least(greatest(now() - payment.expires_at, interval '15 s'), interval '1 day')
        WHEN payment.expires_at <= now() + interval '5 s' THEN payment.expires_at
        ELSE least(now() + greatest(now() - payment.created_at, interval '15 s'), payment.expires_at - interval '5 s') END
$$;
