-- Every hold lapses, every queued order is decided, and every auction closes
SELECT format('order %s is %s', id, status) FROM market.orders
WHERE (status = 'held' AND coalesce(deadline_at, '-infinity') < now() - interval '1 minute')
   OR (status = 'queued' AND created_at < now() - interval '1 minute')
UNION ALL
SELECT format('auction %s is %s', id, status) FROM market.auctions
WHERE status IN ('scheduled', 'open') AND closes_at < now() - interval '1 minute'
