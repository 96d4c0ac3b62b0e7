-- Locks the sale or the auction that an order is of.
CREATE OR REPLACE FUNCTION market.item_lock(o market.orders) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM market.sales WHERE id = o.sale_id FOR NO KEY UPDATE;
    PERFORM FROM market.auctions WHERE id = o.auction_id FOR NO KEY UPDATE;
END
$$;
