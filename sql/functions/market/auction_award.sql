-- Closes a locked auction, or passes it on: the highest bidder who has met the reserve and has not
-- had their turn gets an order, for their own bid. Returns the auction as everybody is shown it.
CREATE OR REPLACE FUNCTION market.auction_award(lot uuid) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    auction market.auctions;
    bid     market.bids;
BEGIN
    SELECT * INTO auction FROM market.auctions WHERE id = lot;
    SELECT * INTO bid FROM market.bids
    WHERE auction_id = lot AND NOT EXISTS (SELECT FROM market.orders WHERE auction_id = lot AND buyer_id = bidder_id)
    ORDER BY number DESC LIMIT 1;
    auction.status := 'closed';
    auction.winner_id := NULL;
    IF bid.amount >= auction.reserve THEN
        auction.winner_id := bid.bidder_id;
        auction.price := bid.amount;
        INSERT INTO market.orders VALUES (
            flagfall.new_id(), NULL, lot, now(), now() + make_interval(secs => auction.hold_s), bid.amount, 0, 0, 1, 1,
            'held', bid.bidder_id, NULL, auction.currency);
    END IF;
    RETURN market.auction_json(market.auction_save(auction));
END
$$;
