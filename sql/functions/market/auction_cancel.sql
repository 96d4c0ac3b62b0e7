-- Withdraws an auction before its close. Its merchant may only while nobody has bid.
CREATE OR REPLACE FUNCTION market.auction_cancel(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    first   flagfall.result := market.key_lookup(command);
    auction market.auctions;
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    END IF;
    SELECT * INTO auction FROM market.auctions WHERE id = flagfall.as_id(command ->> 'id') FOR NO KEY UPDATE;
    IF NOT FOUND OR NOT market.auction_is_of(auction, command -> 'caller') THEN
        RETURN flagfall.answer('not_found');
    ELSIF market.auction_is_over(auction) THEN
        RETURN flagfall.answer('auction_closed');
    ELSIF auction.bid_count > 0 AND command #>> '{caller,role}' <> 'operator' THEN
        RETURN flagfall.refuse('wrong_status', 'Only an operator can cancel an auction that has bids.');
    END IF;
    auction.status := 'canceled';
    auction := market.auction_save(auction);
    RETURN market.key_store(command, flagfall.answer('ok', market.auction_json_for(auction, command -> 'caller'),
                                                     jsonb_build_object('item', market.auction_json(auction))));
END
$$;
