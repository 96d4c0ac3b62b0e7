-- A sale has given out what its held and paid orders have, and no more than its stock
SELECT format('sale %s, ticket type %s: %s taken, %s ordered, %s in stock', sale_id, id, taken, ordered, stock)
FROM market.ticket_types
LEFT JOIN (SELECT sale_id, ticket_type AS id, sum(quantity) AS ordered FROM market.orders
           WHERE status IN ('held', 'paid') GROUP BY 1, 2) AS sums USING (sale_id, id)
WHERE taken <> coalesce(ordered, 0) OR taken > stock
