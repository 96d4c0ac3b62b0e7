-- An auction as everybody is shown it: without its reserve, and without its leader.
CREATE OR REPLACE FUNCTION market.auction_json(auction market.auctions) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT to_jsonb(auction) - '{reserve, leader_id, listed_by, edited_version}'::text[] || jsonb_build_object(
        'opens_at', flagfall.rfc3339(auction.opens_at), 'closes_at', flagfall.rfc3339(auction.closes_at),
        'minimum_bid', market.minimum_bid(auction),
        'reserve_met', auction.leader_id IS NOT NULL AND auction.price >= auction.reserve)
$$;
