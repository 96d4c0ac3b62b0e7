-- The ledger has each payment's money where its status says, and an order is paid exactly when it has been paid for
SELECT format('payment %s has %s in %s', payment_id, sum(amount), account) FROM (
    SELECT payment_id, to_account AS account, amount, currency FROM market.ledger
    UNION ALL SELECT payment_id, from_account, -amount, currency FROM market.ledger
    UNION ALL SELECT id, market.payment_account(payment, status), -amount, currency FROM market.payments AS payment
    UNION ALL SELECT id, provider, amount, currency FROM market.payments) AS moves
GROUP BY payment_id, account, currency HAVING sum(amount) <> 0
UNION ALL
SELECT format('order %s', coalesce(o.id, subject_id))
FROM (SELECT * FROM market.orders WHERE status = 'paid' AND amount > 0) AS o
FULL JOIN (SELECT * FROM market.payments WHERE status = 'paid' AND subject = 'order') AS payment ON subject_id = o.id
WHERE (o.amount, o.currency) IS DISTINCT FROM (payment.amount, payment.currency)
