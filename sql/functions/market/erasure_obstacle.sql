-- Why a person cannot be erased now, or NULL. While a winner has yet to pay, any bidder may be next.
CREATE OR REPLACE FUNCTION market.erasure_obstacle(person text) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE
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
        WHEN EXISTS (SELECT FROM market.payments WHERE person IN (payer_id, driver_id) AND (
                         status = 'unclaimed' OR status = 'pending' AND (expires_at > now() OR inquire_at IS NOT NULL)))
        THEN 'The person has a payment pending, or money that is owed back.' END
$$;
