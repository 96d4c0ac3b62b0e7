-- Why a person cannot be erased now, or NULL. While a winner has yet to pay, any bidder may be next.
-- Without `waits_for_money`, money is none, unless a provider's page can still take some.
CREATE OR REPLACE FUNCTION market.erasure_obstacle(person text, waits_for_money boolean)
RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN CASE
        WHEN EXISTS (SELECT FROM market.orders WHERE buyer_id = person AND status IN ('queued', 'held'))
          OR EXISTS (SELECT FROM market.outbox JOIN market.passes USING (code) JOIN market.orders ON orders.id = order_id
                     WHERE buyer_id = person)
        THEN 'The person has an order under way.'
        WHEN EXISTS (SELECT FROM market.auctions AS auction
                     WHERE id IN (SELECT auction_id FROM market.bids WHERE bidder_id = person
                                  UNION SELECT id FROM market.auctions WHERE merchant_id = person)
                       AND (status IN ('scheduled', 'open')
                            OR EXISTS (SELECT FROM market.orders WHERE auction_id = auction.id AND status = 'held')))
        THEN 'The person has a bid or a listing in an auction that is not settled.'
        WHEN EXISTS (SELECT FROM market.payments AS payment
                     WHERE person IN (payer_id, driver_id) AND status = 'pending' AND CASE
                         WHEN provider <> 'manual' THEN expires_at > now() OR waits_for_money
                         ELSE expires_at > now() AND waits_for_money AND market.payment_obstacle(payment) IS NULL END)
        THEN 'The person has a payment pending.'
        WHEN waits_for_money AND EXISTS (SELECT FROM market.payments WHERE payer_id = person AND status = 'unclaimed')
        THEN 'The person is owed back the money of an unclaimed payment. Refund it, or write it off.'
        WHEN waits_for_money THEN (
            SELECT format('The person has paid for order %s, whose booking is unused. Refund it, or write it off.', order_id)
            FROM market.passes_paid_for(person) WHERE expires_at IS NULL LIMIT 1) END;
END
$$;
