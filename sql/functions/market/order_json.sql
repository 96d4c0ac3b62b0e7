-- An order as the API shows it. It is `json`, which costs a batch half as much to build as `jsonb`.
CREATE OR REPLACE FUNCTION market.order_json(o market.orders) RETURNS json LANGUAGE sql STABLE AS $$
    SELECT json_build_object(
        'id', o.id, 'status', o.status, 'version', o.version, 'sale_id', o.sale_id, 'auction_id', o.auction_id,
        'buyer_id', o.buyer_id, 'ticket_type', o.ticket_type, 'quantity', o.quantity, 'amount', o.amount,
        'currency', o.currency, 'reason', o.reason, 'created_at', flagfall.rfc3339(o.created_at),
        'expires_at', CASE WHEN o.status = 'held' THEN flagfall.rfc3339(o.deadline_at) END,
        'passes', CASE WHEN o.status = 'paid' THEN market.passes_json(o) ELSE '[]' END)
$$;
