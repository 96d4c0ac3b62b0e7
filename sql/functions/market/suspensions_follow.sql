-- Unseats one suspended leader of an auction, or else ends the pages on which suspended people could buy or sell.
CREATE OR REPLACE FUNCTION market.suspensions_follow(jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    people  jsonb := (flagfall.suspended_people('{}')).body::jsonb -> 'people';
    auction market.auctions;
BEGIN
    IF people = '{}' THEN
        RETURN flagfall.answer('not_found');
    END IF;
    SELECT * INTO auction FROM market.auctions WHERE status = 'open' AND people ? leader_id LIMIT 1 FOR NO KEY UPDATE;
    IF FOUND THEN
        RETURN flagfall.answer('ok', NULL, jsonb_build_object('item', market.auction_json(market.leader_unseat(auction))));
    END IF;
    PERFORM market.pages_close(ARRAY(
        SELECT o.id FROM market.payments AS page JOIN market.orders AS o ON o.id = subject_id
        LEFT JOIN market.auctions AS lot ON lot.id = auction_id
        WHERE inquire_at IS NOT NULL AND expires_at > now() AND people ?| ARRAY[buyer_id, merchant_id]));
    RETURN flagfall.answer('not_found');
END
$$;
