-- The ledger has each payment's money where its status says, and paid orders and statements agree with it
SELECT format('payment %s has %s in %s', payment_id, sum(amount), account) FROM (
    SELECT payment_id, to_account AS account, amount, currency FROM market.ledger
    UNION ALL SELECT payment_id, from_account, -amount, currency FROM market.ledger
    UNION ALL SELECT id, market.payment_account(payment, status), refunded_amount - amount, currency FROM market.payments AS payment
    UNION ALL SELECT id, provider, amount - refunded_amount, currency FROM market.payments) AS moves
GROUP BY payment_id, account, currency HAVING sum(amount) <> 0
UNION ALL
SELECT format('order %s', coalesce(o.id, subject_id))
FROM (SELECT * FROM market.orders WHERE status = 'paid' AND amount > 0) AS o
FULL JOIN (SELECT * FROM market.payments AS payment WHERE market.is_settlement(payment) AND subject = 'order') AS payment
    ON subject_id = o.id
WHERE (o.currency = payment.currency AND payment.amount IN (o.amount, o.amount / 10 * 10)) IS NOT TRUE
UNION ALL
SELECT format('trip %s is settled otherwise in statements', trip)
FROM (SELECT subject_id FROM market.payments WHERE subject = 'trip' UNION SELECT trip_id FROM trips.settlements) AS known (trip)
LEFT JOIN trips.settlements AS copy ON trip_id = trip
WHERE to_jsonb(copy) IS DISTINCT FROM market.settlements_json(ARRAY[trip]) -> 0
  AND NOT EXISTS (SELECT FROM market.outbox WHERE outbox.trip_id = trip)
