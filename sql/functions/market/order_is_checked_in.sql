-- Whether an order's booking has been used.
CREATE OR REPLACE FUNCTION market.order_is_checked_in(o market.orders) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT EXISTS (SELECT FROM market.passes WHERE order_id = o.id AND checked_in_at IS NOT NULL)
$$;
