-- A sale as the API shows it.
CREATE OR REPLACE FUNCTION market.sale_json(sale market.sales) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT to_jsonb(sale) - 'edited_version' || jsonb_build_object(
            'opens_at', flagfall.rfc3339(sale.opens_at), 'closes_at', flagfall.rfc3339(sale.closes_at),
            'stock', sum(stock), 'remaining', sum(stock - taken), 'price', min(price),
            'ticket_types', jsonb_agg(
                to_jsonb(kind) - '{sale_id, place, taken}'::text[] || jsonb_build_object('remaining', stock - taken)
                ORDER BY place))
        FROM market.ticket_types AS kind WHERE sale_id = sale.id);
END
$$;
