-- Voids the bids of suspended people that stand above everybody else's in a locked, open auction, so that they
-- block nobody. Returns the auction as it then is.
CREATE OR REPLACE FUNCTION market.leader_unseat(auction market.auctions) RETURNS market.auctions LANGUAGE plpgsql AS $$
DECLARE
    best market.bids;
BEGIN
    SELECT * INTO best FROM market.bids
    WHERE auction_id = auction.id AND NOT is_void AND NOT flagfall.is_suspended(bidder_id) ORDER BY number DESC LIMIT 1;
    UPDATE market.bids SET is_void = true WHERE auction_id = auction.id AND number > coalesce(best.number, 0) AND NOT is_void;
    auction.leader_id := best.bidder_id;
    auction.price := coalesce(best.amount, auction.opening_price);
    RETURN market.auction_save(auction);
END
$$;
