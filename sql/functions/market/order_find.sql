-- An order, if the caller may know of it: its buyer, or an operator.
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
