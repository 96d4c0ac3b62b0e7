-- Closes a locked auction, or passes it on: the highest bidder who has met the reserve and has not
-- had their turn gets an order, for their own bid. A suspended bidder's is canceled at once, and a suspended
-- merchant's lot is not sold at all. Returns the auction as everybody is shown it.
CREATE OR REPLACE FUNCTION market.auction_award(lot uuid) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    auction market.auctions;
    bid     market.bids;
BEGIN
    SELECT * INTO auction FROM market.auctions WHERE id = lot;
    auction.status := CASE WHEN flagfall.is_suspended(auction.merchant_id) THEN 'canceled' ELSE 'closed' END;
    auction.winner_id := NULL;
    WHILE auction.status = 'closed' AND auction.winner_id IS NULL LOOP
        SELECT * INTO bid FROM market.bids
        WHERE auction_id = lot AND NOT is_void
          AND NOT EXISTS (SELECT FROM market.orders WHERE auction_id = lot AND buyer_id = bidder_id)
        ORDER BY number DESC LIMIT 1;
        EXIT WHEN NOT FOUND OR bid.amount < auction.reserve;
        IF NOT flagfall.is_suspended(bid.bidder_id) THEN
            auction.winner_id := bid.bidder_id;
            auction.price := bid.amount;
        END IF;
        INSERT INTO market.orders VALUES (
            flagfall.new_id(), NULL, lot, now(),
            CASE WHEN auction.winner_id IS NOT NULL THEN now() + make_interval(secs => auction.hold_s) END, bid.amount, 0, 0,
            1, 1, CASE WHEN auction.winner_id IS NULL THEN 'canceled' ELSE 'held' END, bid.bidder_id, NULL, auction.currency);
    END LOOP;
    RETURN market.auction_json(market.auction_save(auction));
END
$$;
