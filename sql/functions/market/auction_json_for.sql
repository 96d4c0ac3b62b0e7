-- An auction with its reserve, if the caller is an operator or listed it.
CREATE OR REPLACE FUNCTION market.auction_json_for(auction market.auctions, caller jsonb)
RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT market.auction_json(auction) || CASE WHEN market.auction_is_of(auction, caller)
                                                THEN jsonb_build_object('reserve', auction.reserve) ELSE '{}' END
$$;
