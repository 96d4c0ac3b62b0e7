-- Opens or closes one auction whose time has come. It waits for a batch of bids that holds the
-- lock, and then looks again, since those may have put the end off.
CREATE OR REPLACE FUNCTION market.auctions_fire(jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    auction market.auctions;
BEGIN
    SELECT * INTO auction FROM market.auctions
    WHERE status IN ('scheduled', 'open') AND CASE status WHEN 'open' THEN closes_at ELSE opens_at END <= now()
    ORDER BY CASE status WHEN 'open' THEN closes_at ELSE opens_at END LIMIT 1 FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN flagfall.answer('not_found');
    END IF;
    RETURN flagfall.answer('ok', NULL, jsonb_build_object('item', CASE
        WHEN auction.closes_at <= now() THEN market.auction_award(auction.id)
        ELSE market.auction_json(market.auction_save(auction)) END));
END
$$;
