-- One auction.
CREATE OR REPLACE FUNCTION market.auction_get(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    auction market.auctions;
BEGIN
    SELECT * INTO auction FROM market.auctions WHERE id = flagfall.as_id(command ->> 'id');
    RETURN CASE WHEN FOUND THEN flagfall.answer('ok', market.auction_json_for(auction, command -> 'caller'))
                ELSE flagfall.answer('not_found') END;
END
$$;
