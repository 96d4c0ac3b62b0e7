-- {auction: news} for those of {auction: {version, bid_count}} that have changed since. Each has
-- the number of the latest bid of everybody who has bid meanwhile.
CREATE OR REPLACE FUNCTION market.auctions_news(known jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN flagfall.answer('ok', (
        SELECT jsonb_object_agg(id, market.auction_news(auction, (
            SELECT jsonb_object_agg(bidder_id, number ORDER BY number) FROM market.bids
            WHERE auction_id = auction.id AND number > (seen -> 'bid_count')::integer)))
        FROM jsonb_each(known) AS given (name, seen) JOIN market.auctions AS auction ON id = flagfall.as_id(name)
        WHERE version > (seen -> 'version')::bigint));
END
$$;
