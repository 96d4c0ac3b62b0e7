-- A page of sales, newest first.
CREATE OR REPLACE FUNCTION market.sale_list(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN flagfall.page(command, 'sales', ARRAY(
        SELECT market.sale_json(sale) FROM market.sales AS sale WHERE id < flagfall.page_end(command)
        ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id');
END
$$;
