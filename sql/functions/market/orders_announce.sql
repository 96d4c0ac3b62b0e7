-- Publishes the orders that a statement has made or changed, without their passes. One that keeps
-- its status and gains a version has been checked in.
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
