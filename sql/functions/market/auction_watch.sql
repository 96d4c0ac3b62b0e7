-- The news for a caller who starts to watch an auction.
CREATE OR REPLACE FUNCTION market.auction_watch(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    auction market.auctions;
BEGIN
    SELECT * INTO auction FROM market.auctions WHERE id = flagfall.as_id(command ->> 'id');
    IF NOT FOUND THEN
        RETURN flagfall.answer('not_found');
    END IF;
    RETURN flagfall.answer('ok', market.auction_news(auction, (
        SELECT jsonb_build_object(bidder_id, number) FROM market.bids
        WHERE bidder_id = command #>> '{caller,id}' AND auction_id = auction.id ORDER BY number DESC LIMIT 1)));
END
$$;
