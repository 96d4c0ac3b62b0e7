-- One sale.
CREATE OR REPLACE FUNCTION market.sale_get(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    sale market.sales;
BEGIN
    SELECT * INTO sale FROM market.sales WHERE id = flagfall.as_id(command ->> 'id');
    RETURN CASE WHEN FOUND THEN flagfall.answer('ok', market.sale_json(sale)) ELSE flagfall.answer('not_found') END;
END
$$;
