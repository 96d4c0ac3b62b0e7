-- Keeps suspended people from winning auctions, and from completing a purchase or a sale that is under way.

-- Takes the lead from one suspended bidder. When none leads, it closes the payment pages on which a suspended person
-- could still buy or sell, and answers `not_found`.
CREATE OR REPLACE FUNCTION market.suspensions_enforce(jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    people  jsonb := (flagfall.suspended_people('{}')).body::jsonb -> 'people';
    auction market.auctions;
BEGIN
    IF people = '{}' THEN
        RETURN flagfall.answer('not_found');
    END IF;
    SELECT * INTO auction FROM market.auctions WHERE status = 'open' AND people ? leader_id LIMIT 1 FOR NO KEY UPDATE;
    IF FOUND THEN
        RETURN flagfall.answer('ok', NULL, jsonb_build_object(
            'item', market.auction_json(market.suspended_bids_void(auction))));
    END IF;
    PERFORM market.payment_pages_close(ARRAY(
        SELECT o.id FROM market.payments AS page JOIN market.orders AS o ON o.id = subject_id
        LEFT JOIN market.auctions AS lot ON lot.id = auction_id
        WHERE inquire_at IS NOT NULL AND expires_at > now() AND people ?| ARRAY[buyer_id, merchant_id]));
    RETURN flagfall.answer('not_found');
END
$$;

-- Voids the bids of suspended people that stand above everybody else's in a locked, open auction, so that others need
-- not outbid them. Returns the auction as it then is.
CREATE OR REPLACE FUNCTION market.suspended_bids_void(auction market.auctions)
RETURNS market.auctions LANGUAGE plpgsql AS $$
DECLARE
    best market.bids;
BEGIN
    SELECT * INTO best FROM market.bids
    WHERE auction_id = auction.id AND NOT is_void AND NOT flagfall.is_suspended(bidder_id) ORDER BY number DESC LIMIT 1;
    UPDATE market.bids SET is_void = true
    WHERE auction_id = auction.id AND number > coalesce(best.number, 0) AND NOT is_void;
    auction.leader_id := best.bidder_id;
    auction.price := coalesce(best.amount, auction.opening_price);
    RETURN market.auction_save(auction);
END
$$;
