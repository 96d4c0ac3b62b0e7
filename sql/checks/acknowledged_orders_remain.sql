-- Every order and bid that was acknowledged under a key is there
SELECT format('%s, acknowledged to %s', body, to_json(caller))
FROM market.idempotency_keys, CAST(body AS jsonb) AS told
WHERE CASE
    WHEN told ? 'buyer_id' THEN NOT EXISTS (SELECT FROM market.orders WHERE id = (told ->> 'id')::uuid)
    WHEN told ? 'bidder_id' THEN NOT EXISTS (
        SELECT FROM market.bids WHERE auction_id = (told ->> 'auction_id')::uuid
        AND number = (told -> 'number')::integer AND bidder_id = told ->> 'bidder_id')
END AND created_at > now() - interval '24 hours'
