-- Ends orders of one locked sale or auction, which are locked too and hold their stock. It goes
-- back on sale, or to the next bidder. Returns the sale or auction as it now is.
CREATE OR REPLACE FUNCTION market.orders_end(sample market.orders, ids uuid[], new_status text)
RETURNS jsonb LANGUAGE plpgsql AS $$
BEGIN
    WITH ended AS (
        UPDATE market.orders SET status = new_status, version = version + 1, deadline_at = NULL
        WHERE id = ANY (ids) RETURNING ticket_type, quantity)
    UPDATE market.ticket_types SET taken = taken - freed
    FROM (SELECT ticket_type, sum(quantity) AS freed FROM ended GROUP BY ticket_type) AS sums
    WHERE sale_id = sample.sale_id AND id = ticket_type;
    PERFORM market.pages_close(ids);
    IF sample.sale_id IS NULL THEN
        RETURN market.auction_award(sample.auction_id);
    END IF;
    RETURN market.sale_changed(sample.sale_id);
END
$$;
