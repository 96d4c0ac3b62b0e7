-- Feeds the live streams of auctions, which market-svc/auctions/stream.c serves.

-- The first update for a caller who starts to watch an auction, with the number of their own latest bid.
CREATE OR REPLACE FUNCTION market.auction_watch(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    auction market.auctions;
BEGIN
    SELECT * INTO auction FROM market.auctions WHERE id = flagfall.as_id(command ->> 'id');
    IF NOT FOUND THEN
        RETURN flagfall.answer('not_found');
    END IF;
    RETURN flagfall.answer('ok', market.auction_update_json(auction, (
        SELECT jsonb_build_object(bidder_id, number) FROM market.bids
        WHERE bidder_id = command #>> '{caller,id}' AND auction_id = auction.id ORDER BY number DESC LIMIT 1)));
END
$$;

-- Takes {auction id: {version, bid_count}} as the watchers last saw them, and returns {auction id: update} for each
-- auction that has changed since. Each update lists everybody who has bid meanwhile.
CREATE OR REPLACE FUNCTION market.auction_updates_poll(known jsonb)
RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN flagfall.answer('ok', (
        SELECT jsonb_object_agg(id, market.auction_update_json(auction, (
            SELECT jsonb_object_agg(bidder_id, number ORDER BY number) FROM market.bids
            WHERE auction_id = auction.id AND number > (seen -> 'bid_count')::integer)))
        FROM jsonb_each(known) AS given (name, seen) JOIN market.auctions AS auction ON id = flagfall.as_id(name)
        WHERE version > (seen -> 'version')::bigint));
END
$$;

-- What the watchers of an auction need: the `text` to send them, and the facts that tell who has been outbid. `bidders`
-- maps a bidder's id to the number of their latest bid.
CREATE OR REPLACE FUNCTION market.auction_update_json(auction market.auctions, bidders jsonb)
RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
        'text', market.auction_json(auction)::text, 'version', auction.version, 'bid_count', auction.bid_count,
        'price', auction.price, 'leader_id', auction.leader_id, 'over', auction.status IN ('closed', 'canceled'),
        'bidders', bidders)
$$;
