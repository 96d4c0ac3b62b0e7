-- Gives a locked sale a new version. Returns it as the API shows it, for the caches.
CREATE OR REPLACE FUNCTION market.sale_changed(sale_id uuid) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    sale market.sales;
BEGIN
    UPDATE market.sales SET version = version + 1 WHERE id = sale_id RETURNING * INTO STRICT sale;
    RETURN market.sale_json(sale);
END
$$;
