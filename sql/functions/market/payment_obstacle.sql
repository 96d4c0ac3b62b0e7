-- Why money for a locked payment would buy nothing now, or NULL.
CREATE OR REPLACE FUNCTION market.payment_obstacle(payment market.payments) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN EXISTS (SELECT FROM market.payments WHERE subject_id = payment.subject_id AND status = 'paid')
        THEN 'already_paid'
        ELSE (SELECT CASE WHEN status = 'canceled' THEN 'order_canceled'
                          WHEN status <> 'held' OR deadline_at <= now() THEN 'order_expired' END
              FROM market.orders WHERE id = payment.subject_id)
    END
$$;
