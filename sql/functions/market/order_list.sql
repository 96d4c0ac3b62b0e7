-- A page of the caller's orders, newest first. It is planned afresh for the filters that are given.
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
