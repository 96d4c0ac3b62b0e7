-- Opens and closes auctions when their time comes, and chooses their winners.

-- Opens or closes one auction whose time has come, or answers `not_found`. If a batch of bids holds the row lock,
-- PostgreSQL tests the condition again after waiting, which matters because those bids may have extended the auction.
CREATE OR REPLACE FUNCTION market.auction_deadline_apply(jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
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

-- Closes a locked auction, or passes it on after its winner has failed to pay. The highest bidder who has met the
-- reserve and has had no order yet gets one, at their own bid. A suspended bidder's order is canceled at once, which
-- uses up their turn, and a suspended merchant's lot is not sold at all. Returns the auction as everybody may see it.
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
        INSERT INTO market.orders (id, auction_id, created_at, deadline_at, amount, voucher_amount, voucher_days,
                                   quantity, version, status, buyer_id, currency)
        VALUES (
            flagfall.new_id(), lot, now(),
            CASE WHEN auction.winner_id IS NOT NULL THEN now() + make_interval(secs => auction.hold_s) END,
            bid.amount, 0, 0, 1, 1, CASE WHEN auction.winner_id IS NULL THEN 'canceled' ELSE 'held' END,
            bid.bidder_id, auction.currency);
    END LOOP;
    RETURN market.auction_json(market.auction_save(auction));
END
$$;
