-- Changes what the command names of an auction that has not closed. An end in the past means now,
-- so no bid that was taken comes to lie after it.
CREATE OR REPLACE FUNCTION market.auction_edit(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    auction market.auctions;
    edited  market.auctions;
BEGIN
    SELECT * INTO auction FROM market.auctions WHERE id = flagfall.as_id(command ->> 'id') FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN flagfall.answer('not_found');
    ELSIF NOT market.edit_may_land(command, auction.edited_version, auction.version) THEN
        RETURN flagfall.answer('precondition_failed');
    ELSIF market.auction_is_over(auction) THEN
        RETURN flagfall.answer('auction_closed');
    ELSIF auction.leader_id = command #>> '{caller,id}' THEN
        RETURN flagfall.answer('own_deal');
    END IF;
    edited := jsonb_populate_record(auction, jsonb_strip_nulls(command));
    edited.closes_at := greatest(edited.closes_at, clock_timestamp());
    IF edited.closes_at <= edited.opens_at THEN
        RETURN flagfall.fault('closes_at', 'must be after opens_at');
    ELSIF auction.bid_count > 0 AND edited.opens_at > auction.opens_at + interval '1 ms' THEN
        RETURN flagfall.refuse('wrong_status', 'The start cannot be put off once there are bids.');
    END IF;
    UPDATE market.auctions SET edited_version = version + 1 WHERE id = auction.id;
    auction := market.auction_save(edited);
    RETURN flagfall.answer('ok', market.auction_json_for(auction, command -> 'caller'),
                           jsonb_build_object('item', market.auction_json(auction)));
END
$$;
