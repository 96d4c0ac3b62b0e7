-- Reads orders and publishes their events. An order comes from a sale, or from winning an auction.

-- An order as the API shows it. The type is `json`, which costs a batch half as much to build as `jsonb`.
CREATE OR REPLACE FUNCTION market.order_json(o market.orders) RETURNS json LANGUAGE sql STABLE AS $$
    SELECT json_build_object(
        'id', o.id, 'status', o.status, 'version', o.version, 'sale_id', o.sale_id, 'auction_id', o.auction_id,
        'buyer_id', o.buyer_id, 'ticket_type', o.ticket_type, 'quantity', o.quantity, 'amount', o.amount,
        'currency', o.currency, 'reason', o.reason, 'created_at', flagfall.rfc3339(o.created_at),
        'expires_at', CASE WHEN o.status = 'held' THEN flagfall.rfc3339(o.deadline_at) END,
        'passes', CASE WHEN o.status = 'paid' THEN market.passes_json(o) ELSE '[]' END)
$$;

-- Finds an order that the caller may see, as its buyer or as an operator. Returns NULL otherwise.
CREATE OR REPLACE FUNCTION market.order_find(order_id text, caller jsonb)
RETURNS market.orders LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT o FROM market.orders AS o WHERE id = flagfall.as_id(order_id) AND CASE caller ->> 'role'
            WHEN 'operator' THEN true
            WHEN 'rider' THEN buyer_id = caller ->> 'id'
        END);
END
$$;

-- Reads one of the caller's orders.
CREATE OR REPLACE FUNCTION market.order_get(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    o market.orders := market.order_find(command ->> 'id', command -> 'caller');
BEGIN
    RETURN CASE WHEN o.id IS NULL THEN flagfall.answer('not_found')
                ELSE flagfall.answer('ok', market.order_json(o)::jsonb) END;
END
$$;

-- Reads a page of the caller's orders, newest first. The query is planned at each call, so that it uses the index that
-- suits the filters.
CREATE OR REPLACE FUNCTION market.order_list(command jsonb)
RETURNS flagfall.result LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    buyer text := CASE command #>> '{caller,role}' WHEN 'operator' THEN command ->> 'buyer_id'
                       ELSE command #>> '{caller,id}' END;
BEGIN
    RETURN flagfall.page(command, 'orders', ARRAY(
        SELECT market.order_json(o)::jsonb FROM market.orders AS o
        WHERE id < flagfall.page_end(command) AND (buyer IS NULL OR buyer_id = buyer)
          AND (NOT command ? 'sale_id' OR sale_id = flagfall.as_id(command ->> 'sale_id'))
          AND (NOT command ? 'auction_id' OR auction_id = flagfall.as_id(command ->> 'auction_id'))
          AND (NOT command ? 'status' OR status = command ->> 'status')
        ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id');
END
$$;

-- The trigger that publishes an event for each order that a statement has inserted or changed. Passes are left out,
-- since their codes can be spent. An order that gains a version but keeps its status has been checked in.
CREATE OR REPLACE FUNCTION market.orders_announce() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NOT flagfall.has_sinks() THEN
        RETURN NULL;
    ELSIF TG_OP = 'INSERT' THEN
        PERFORM flagfall.event_publish('order.' || status, market.order_json(o::market.orders)::jsonb - 'passes')
        FROM changed AS o;
    ELSE
        PERFORM flagfall.event_publish('order.' || CASE o.status WHEN before.status THEN 'checked_in' ELSE o.status END,
                                       market.order_json(o::market.orders)::jsonb - 'passes')
        FROM changed AS o JOIN before USING (id) WHERE o.version > before.version;
    END IF;
    RETURN NULL;
END
$$;
