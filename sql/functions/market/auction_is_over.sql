-- Whether an auction has ended, though no timer may have seen that yet.
CREATE OR REPLACE FUNCTION market.auction_is_over(auction market.auctions) RETURNS boolean LANGUAGE sql AS $$
    SELECT auction.status IN ('closed', 'canceled') OR clock_timestamp() >= auction.closes_at
$$;
