-- One of the caller's orders.
CREATE OR REPLACE FUNCTION market.order_get(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    o market.orders := market.order_find(command ->> 'id', command -> 'caller');
BEGIN
    RETURN CASE WHEN o.id IS NULL THEN flagfall.answer('not_found')
                ELSE flagfall.answer('ok', market.order_json(o)::jsonb) END;
END
$$;
