-- Writes an order for each wish that has succeeded and has no body yet, and returns their bodies.
-- One that has its stock and costs nothing is paid at once.
CREATE OR REPLACE FUNCTION market.orders_insert(
    sale market.sales, outcomes text[], bodies text[], buyers text[], kinds text[], quantities integer[])
RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    stem     text := left(flagfall.new_id()::text, 33); -- three more digits keep the order of arrival
    moment   timestamptz := clock_timestamp();
    hold_end timestamptz := moment + make_interval(secs => sale.hold_s);
    made     text[];
    free     uuid[];
BEGIN
    WITH placed AS (
        INSERT INTO market.orders AS o
        SELECT (stem || lpad(to_hex(wish.place), 3, '0'))::uuid, sale.id, NULL, moment,
               CASE WHEN outcome = 'created' AND price > 0 THEN hold_end END,
               price * quantity, voucher_amount, voucher_days, quantity, 1,
               CASE WHEN outcome = 'accepted' THEN 'queued' WHEN price > 0 THEN 'held' ELSE 'paid' END,
               buyer, kind, sale.currency
        FROM unnest(outcomes, bodies, buyers, kinds, quantities)
             WITH ORDINALITY AS wish (outcome, body, buyer, kind, quantity, place)
        JOIN market.ticket_types ON sale_id = sale.id AND id = kind
        WHERE outcome IN ('created', 'accepted') AND body IS NULL
        RETURNING id, status, market.order_json(o)::text AS body)
    SELECT array_agg(body ORDER BY id), array_agg(id) FILTER (WHERE status = 'paid') INTO made, free FROM placed;
    IF free IS NULL THEN
        RETURN made;
    END IF;
    PERFORM market.passes_issue(free);
    RETURN ARRAY(SELECT market.order_json(o)::text FROM market.orders AS o
                 WHERE id BETWEEN (stem || '000')::uuid AND (stem || 'fff')::uuid ORDER BY id);
END
$$;
