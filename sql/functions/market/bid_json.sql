-- A bid as the API shows it.
CREATE OR REPLACE FUNCTION market.bid_json(bid market.bids) RETURNS json LANGUAGE sql STABLE AS $$
    SELECT json_build_object('auction_id', bid.auction_id, 'number', bid.number, 'amount', bid.amount,
                             'bidder_id', bid.bidder_id, 'at', flagfall.rfc3339(bid.at))
$$;
