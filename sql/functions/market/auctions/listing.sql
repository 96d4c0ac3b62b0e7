-- Creates, edits and cancels auctions, for merchants and operators.

-- Lists an auction. It remembers who did, since they may not bid in it.
CREATE OR REPLACE FUNCTION market.auction_create(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    replay  flagfall.result := market.listing_replay_lookup(command);
    auction market.auctions := jsonb_populate_record(
        NULL::market.auctions, command || '{"version": 0, "status": "scheduled", "bid_count": 0, "edited_version": 1}');
BEGIN
    auction.opens_at := coalesce(auction.opens_at, now());
    IF replay.outcome IS NOT NULL THEN
        RETURN replay;
    ELSIF auction.closes_at <= greatest(now(), auction.opens_at) THEN
        RETURN flagfall.invalid_field('closes_at', 'must be in the future, and after opens_at');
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
    RETURN market.key_store(command, market.auction_answer('created', auction, command));
END
$$;

-- Changes the fields that the command names of an auction that has not ended. A closing time in the past is taken as
-- now, so that no accepted bid comes to lie after the close.
CREATE OR REPLACE FUNCTION market.auction_edit(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    auction market.auctions;
    edited  market.auctions;
BEGIN
    SELECT * INTO auction FROM market.auctions WHERE id = flagfall.as_id(command ->> 'id') FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN flagfall.answer('not_found');
    ELSIF NOT market.if_match_allows_edit(command, auction.edited_version, auction.version) THEN
        RETURN flagfall.answer('precondition_failed');
    ELSIF market.auction_is_over_at(auction, clock_timestamp()) THEN
        RETURN flagfall.answer('auction_closed');
    ELSIF auction.leader_id = command #>> '{caller,id}' THEN
        RETURN flagfall.answer('own_deal');
    END IF;
    edited := jsonb_populate_record(auction, jsonb_strip_nulls(command));
    edited.closes_at := greatest(edited.closes_at, clock_timestamp());
    IF edited.closes_at <= edited.opens_at THEN
        RETURN flagfall.invalid_field('closes_at', 'must be after opens_at');
    ELSIF auction.bid_count > 0 AND edited.opens_at > auction.opens_at + interval '1 ms' THEN
        RETURN flagfall.refuse('wrong_status', 'The start cannot be put off once there are bids.');
    END IF;
    UPDATE market.auctions SET edited_version = version + 1 WHERE id = auction.id;
    auction := market.auction_save(edited);
    RETURN market.auction_answer('ok', auction, command);
END
$$;

-- Cancels an auction before its close. Its merchant may do so only while nobody has bid.
CREATE OR REPLACE FUNCTION market.auction_cancel(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    replay  flagfall.result := market.key_lookup(command);
    auction market.auctions;
BEGIN
    IF replay.outcome IS NOT NULL THEN
        RETURN replay;
    END IF;
    SELECT * INTO auction FROM market.auctions WHERE id = flagfall.as_id(command ->> 'id') FOR NO KEY UPDATE;
    IF NOT FOUND OR NOT market.auction_is_managed_by(auction, command -> 'caller') THEN
        RETURN flagfall.answer('not_found');
    ELSIF market.auction_is_over_at(auction, clock_timestamp()) THEN
        RETURN flagfall.answer('auction_closed');
    ELSIF auction.bid_count > 0 AND command #>> '{caller,role}' <> 'operator' THEN
        RETURN flagfall.refuse('wrong_status', 'Only an operator can cancel an auction that has bids.');
    END IF;
    auction.status := 'canceled';
    auction := market.auction_save(auction);
    RETURN market.key_store(command, market.auction_answer('ok', auction, command));
END
$$;

-- The answer to a command that has written an auction. The notes carry the public form, which market-svc caches.
CREATE OR REPLACE FUNCTION market.auction_answer(outcome text, auction market.auctions, command jsonb)
RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.answer(outcome, market.auction_json_for(auction, command -> 'caller'),
                           jsonb_build_object('item', market.auction_json(auction)))
$$;
