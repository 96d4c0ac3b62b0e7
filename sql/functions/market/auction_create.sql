-- Lists an auction.
CREATE OR REPLACE FUNCTION market.auction_create(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    first   flagfall.result := market.twin_lookup(command);
    auction market.auctions := jsonb_populate_record(
        NULL::market.auctions, command || '{"version": 0, "status": "scheduled", "bid_count": 0, "edited_version": 1}');
BEGIN
    auction.opens_at := coalesce(auction.opens_at, now());
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    ELSIF auction.closes_at <= greatest(now(), auction.opens_at) THEN
        RETURN flagfall.fault('closes_at', 'must be in the future, and after opens_at');
    ELSIF command #>> '{caller,role}' = 'merchant' THEN
        auction.merchant_id := command #>> '{caller,id}';
        IF (SELECT count(*) >= 1000 FROM market.auctions
            WHERE merchant_id = auction.merchant_id AND status IN ('scheduled', 'open')) THEN
            RETURN flagfall.refuse('limit_reached', 'The merchant has 1000 auctions under way.');
        END IF;
    ELSE
        auction.listed_by := command #>> '{caller,id}';
    END IF;
    auction.id := flagfall.new_id();
    auction.price := auction.opening_price;
    INSERT INTO market.auctions SELECT auction.*;
    auction := market.auction_save(auction);
    RETURN market.key_store(command, flagfall.answer('created', market.auction_json_for(auction, command -> 'caller'),
                                                     jsonb_build_object('item', market.auction_json(auction))));
END
$$;
