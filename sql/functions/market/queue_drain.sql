-- Decides some of the queued orders, of the first sale that has any after the one that was served last.
CREATE OR REPLACE FUNCTION market.queue_drain(last jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    sale market.sales;
BEGIN
    SELECT * INTO sale FROM market.sales WHERE id = coalesce(
        (SELECT sale_id FROM market.orders WHERE status = 'queued' AND sale_id > flagfall.as_id(last ->> 'id')
         ORDER BY sale_id LIMIT 1),
        (SELECT sale_id FROM market.orders WHERE status = 'queued' ORDER BY sale_id LIMIT 1)) FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN flagfall.answer('not_found');
    END IF;
    PERFORM market.queue_decide(sale);
    RETURN flagfall.answer('ok', NULL, jsonb_build_object('item', market.sale_changed(sale.id)));
END
$$;
