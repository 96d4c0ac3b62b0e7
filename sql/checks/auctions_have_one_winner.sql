-- A closed auction's one order is that of the highest bidder who met the reserve and has not let theirs go
SELECT format('auction %s', id) FROM market.auctions AS auction
LEFT JOIN LATERAL (
    SELECT * FROM market.bids WHERE auction_id = auction.id AND amount >= reserve AND auction.status = 'closed'
    AND NOT is_void
    AND bidder_id NOT IN (SELECT buyer_id FROM market.orders
                          WHERE auction_id = auction.id AND status IN ('canceled', 'expired'))
    ORDER BY number DESC LIMIT 1) AS best ON true
WHERE winner_id IS DISTINCT FROM bidder_id
   OR ARRAY(SELECT buyer_id || ' ' || amount FROM market.orders WHERE auction_id = auction.id AND status IN ('held', 'paid'))
      <> array_remove(ARRAY[bidder_id || ' ' || best.amount], NULL)
