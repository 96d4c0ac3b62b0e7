-- The least that the next bid may be.
CREATE OR REPLACE FUNCTION market.minimum_bid(auction market.auctions) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN auction.leader_id IS NULL THEN auction.opening_price ELSE auction.price + auction.increment END
$$;
