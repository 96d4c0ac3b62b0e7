-- Reads auctions and publishes their events, and has the rules that all the other auction functions share.

-- The least that the next bid may be.
CREATE OR REPLACE FUNCTION market.minimum_bid(auction market.auctions) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN auction.leader_id IS NULL THEN auction.opening_price ELSE auction.price + auction.increment END
$$;

-- Whether an auction has ended at this moment, even if the job that closes auctions has not reached it yet.
CREATE OR REPLACE FUNCTION market.auction_is_over_at(auction market.auctions, moment timestamptz)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT auction.status IN ('closed', 'canceled') OR moment >= auction.closes_at
$$;

-- Whether the caller is an operator, or the merchant who listed the auction.
CREATE OR REPLACE FUNCTION market.auction_is_managed_by(auction market.auctions, caller jsonb)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(caller ->> 'role' = 'operator'
                    OR (caller ->> 'role' = 'merchant' AND caller ->> 'id' = auction.merchant_id), false)
$$;

-- An auction as everybody may see it, without its reserve price and its leader.
CREATE OR REPLACE FUNCTION market.auction_json(auction market.auctions) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT to_jsonb(auction) - '{reserve, leader_id, listed_by, edited_version}'::text[] || jsonb_build_object(
        'opens_at', flagfall.rfc3339(auction.opens_at), 'closes_at', flagfall.rfc3339(auction.closes_at),
        'minimum_bid', market.minimum_bid(auction),
        'reserve_met', auction.leader_id IS NOT NULL AND auction.price >= auction.reserve)
$$;

-- An auction as this caller may see it. Those who manage it also see the reserve price.
CREATE OR REPLACE FUNCTION market.auction_json_for(auction market.auctions, caller jsonb)
RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT market.auction_json(auction) || CASE WHEN market.auction_is_managed_by(auction, caller)
                                                THEN jsonb_build_object('reserve', auction.reserve) ELSE '{}' END
$$;

-- Reads one auction.
CREATE OR REPLACE FUNCTION market.auction_get(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    auction market.auctions;
BEGIN
    SELECT * INTO auction FROM market.auctions WHERE id = flagfall.as_id(command ->> 'id');
    RETURN CASE WHEN FOUND THEN flagfall.answer('ok', market.auction_json_for(auction, command -> 'caller'))
                ELSE flagfall.answer('not_found') END;
END
$$;

-- Reads a page of auctions, newest first. The query is planned at each call, so that it uses the index that suits the
-- filters.
CREATE OR REPLACE FUNCTION market.auction_list(command jsonb)
RETURNS flagfall.result LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    RETURN flagfall.page(command, 'auctions', ARRAY(
        SELECT market.auction_json_for(auction, command -> 'caller') FROM market.auctions AS auction
        WHERE id < flagfall.page_end(command) AND (NOT command ? 'status' OR status = command ->> 'status')
          AND (NOT command ? 'merchant_id' OR merchant_id = command ->> 'merchant_id')
        ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id');
END
$$;

-- Stores a locked auction under a new version, and returns it. Unless it has ended, its status follows from whether its
-- opening time has come.
CREATE OR REPLACE FUNCTION market.auction_save(given market.auctions) RETURNS market.auctions LANGUAGE plpgsql AS $$
BEGIN
    IF given.status IN ('scheduled', 'open') THEN
        given.status := CASE WHEN clock_timestamp() < given.opens_at THEN 'scheduled' ELSE 'open' END;
    END IF;
    UPDATE market.auctions
    SET (version, status, title, extend_s, opens_at, closes_at, bid_count, price, leader_id, winner_id)
      = (version + 1, given.status, given.title, given.extend_s, given.opens_at, given.closes_at, given.bid_count,
         given.price, given.leader_id, given.winner_id)
    WHERE id = given.id RETURNING * INTO STRICT given;
    RETURN given;
END
$$;

-- The trigger that publishes an event for a change to an auction. A whole batch of bids is one change.
CREATE OR REPLACE FUNCTION market.auction_announce() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF flagfall.has_sinks() THEN
        PERFORM flagfall.event_publish(
            'auction.' || CASE WHEN NEW.bid_count > OLD.bid_count THEN 'bid'
                               WHEN NEW.status <> OLD.status OR NEW.version = 1 THEN NEW.status ELSE 'updated' END,
            market.auction_json(NEW) || jsonb_build_object(
                'leader_id', NEW.leader_id,
                'outbid_id', CASE WHEN NEW.bid_count > OLD.bid_count THEN nullif(OLD.leader_id, NEW.leader_id) END));
    END IF;
    RETURN NULL;
END
$$;
