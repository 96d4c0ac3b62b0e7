-- An auction's bids are all there, rise by its increment, and come before its close
SELECT format('auction %s, bid %s', auction_id, number)
FROM (SELECT *, lag(amount) OVER run AS before, row_number() OVER run AS place, lead(number) OVER run AS next
      FROM market.bids WINDOW run AS (PARTITION BY auction_id ORDER BY number)) AS bid
JOIN market.auctions ON id = auction_id
WHERE amount < coalesce(before + increment, opening_price) OR at >= closes_at OR number <> place
   OR (next IS NULL AND (number, bidder_id) IS DISTINCT FROM (bid_count, leader_id))
