-- An auction's bids are all there, rise by its increment, and come before its close
SELECT format('auction %s, bid %s', auction_id, number)
FROM (SELECT *, max(amount) FILTER (WHERE NOT is_void) OVER (run ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS before,
             row_number() OVER run AS place, lead(number) OVER run AS next,
             max(number) FILTER (WHERE NOT is_void) OVER (PARTITION BY auction_id) AS best
      FROM market.bids WINDOW run AS (PARTITION BY auction_id ORDER BY number)) AS bid
JOIN market.auctions ON id = auction_id
WHERE amount < coalesce(before + increment, opening_price) OR at >= closes_at OR number <> place
   OR (next IS NULL AND number <> bid_count) OR (number = best AND bidder_id IS DISTINCT FROM leader_id)
