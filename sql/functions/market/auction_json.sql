-- An auction as everybody is shown it: without its reserve, and without its leader.
CREATE OR REPLACE FUNCTION market.auction_json(auction market.auctions) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT to_jsonb(auction) - '{reserve, leader_id}'::text[] || jsonb_build_object(
        'opens_at', flagfall.rfc3339(auction.opens_at), 'closes_at', flagfall.rfc3339(auction.closes_at),
        'minimum_bid', market.minimum_bid(auction),
        'reserve_met', auction.bid_count > 0 AND auction.price >= auction.reserve)
$$;
