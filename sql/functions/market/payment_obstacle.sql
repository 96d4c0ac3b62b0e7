-- Why money for a locked payment would buy nothing now, or NULL. An order that still has its stock can be bought,
-- even past its deadline. A suspended person may pay a fare that they owe, but neither buys nor sells.
CREATE OR REPLACE FUNCTION market.payment_obstacle(payment market.payments) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN settled.status = 'paid' THEN 'already_paid'
        WHEN settled.status IS NOT NULL THEN 'already_settled'
        ELSE (SELECT CASE WHEN status = 'canceled' THEN 'order_canceled'
                          WHEN status <> 'held' THEN 'order_expired'
                          WHEN flagfall.is_suspended(buyer_id) THEN 'rider_suspended'
                          WHEN flagfall.is_suspended((SELECT merchant_id FROM market.auctions WHERE id = auction_id))
                          THEN 'merchant_suspended' END
              FROM market.orders WHERE id = payment.subject_id)
    END FROM market.settlement_find(payment.subject_id) AS settled
$$;
