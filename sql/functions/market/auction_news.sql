-- What an auction's watchers need: how it stands, and which of them to count as bidders.
CREATE OR REPLACE FUNCTION market.auction_news(auction market.auctions, bidders jsonb)
RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
        'text', market.auction_json(auction)::text, 'version', auction.version, 'bid_count', auction.bid_count,
        'price', auction.price, 'leader_id', auction.leader_id, 'over', auction.status IN ('closed', 'canceled'),
        'bidders', bidders)
$$;
