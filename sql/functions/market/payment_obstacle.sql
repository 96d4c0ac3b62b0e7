-- Why money for a locked payment would buy nothing now, or NULL.
CREATE OR REPLACE FUNCTION market.payment_obstacle(payment market.payments) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN settled.status = 'paid' THEN 'already_paid'
        WHEN settled.status IS NOT NULL THEN 'already_settled'
        ELSE (SELECT CASE WHEN status = 'canceled' THEN 'order_canceled'
                          WHEN status <> 'held' OR deadline_at <= now() THEN 'order_expired' END
              FROM market.orders WHERE id = payment.subject_id)
    END FROM market.settlement_find(payment.subject_id) AS settled
$$;
