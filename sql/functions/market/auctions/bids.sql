-- Places and lists bids. Placing is the hot path of an auction, and works in batches: see writes/batches.sql.

-- Decides and commits a batch of bids on one auction, in the order of their arrival. The clock is read under the same
-- lock that closing takes, so a bid either comes before the close and counts, or is refused.
CREATE OR REPLACE FUNCTION market.bids_place(batch jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    auction    market.auctions;
    moment     timestamptz;
    minimum    bigint;
    outcomes   text[];
    bodies     text[];
    bidders    text[];
    amounts    bigint[];
    new_bodies text[];
BEGIN
    SELECT * INTO auction FROM market.auctions WHERE id = flagfall.as_id(batch ->> 'id') FOR NO KEY UPDATE;
    IF auction.status = 'open' AND flagfall.is_suspended(auction.leader_id) THEN
        auction := market.suspended_bids_void(auction);
    END IF;
    moment := clock_timestamp();
    SELECT * INTO outcomes, bodies FROM market.batch_keys_lookup(batch);
    outcomes := array_replace(outcomes, NULL, CASE
        WHEN auction.id IS NULL THEN 'not_found'
        WHEN market.auction_is_over_at(auction, moment) THEN 'auction_closed'
        WHEN flagfall.is_suspended(auction.merchant_id) THEN 'merchant_suspended'
        WHEN moment < auction.opens_at THEN 'not_open' END);

    SELECT * INTO bidders, amounts FROM jsonb_to_record(batch) AS (callers text[], amount bigint[]);
    minimum := market.minimum_bid(auction);
    FOR place IN 1 .. cardinality(bidders) LOOP
        CONTINUE WHEN outcomes[place] IS NOT NULL;
        IF bidders[place] IN (auction.merchant_id, auction.listed_by) THEN
            outcomes[place] := 'own_deal';
        -- The leader may raise their own bid only while it is below the reserve, where it would win nothing.
        ELSIF bidders[place] = auction.leader_id AND auction.price >= auction.reserve THEN
            outcomes[place] := 'already_leading';
        ELSIF amounts[place] < minimum THEN
            outcomes[place] := 'bid_too_low';
        ELSE
            outcomes[place] := 'created';
            auction.leader_id := bidders[place];
            auction.price := amounts[place];
            minimum := market.minimum_bid(auction);
        END IF;
    END LOOP;

    WITH placed AS (
        INSERT INTO market.bids AS bid
        SELECT auction.id, auction.bid_count + row_number() OVER (ORDER BY place), amount, moment, bidder
        FROM unnest(outcomes, bodies, bidders, amounts) WITH ORDINALITY AS given (outcome, body, bidder, amount, place)
        WHERE outcome = 'created' AND body IS NULL
        RETURNING market.bid_json(bid)::text AS body)
    SELECT array_agg(body) INTO new_bodies FROM placed;
    IF new_bodies IS NULL THEN
        PERFORM flagfall.commit_lazily();
    ELSE
        auction.bid_count := auction.bid_count + cardinality(new_bodies);
        auction.closes_at := greatest(auction.closes_at, moment + make_interval(secs => auction.extend_s));
        auction := market.auction_save(auction);
    END IF;
    RETURN market.batch_finish(batch, outcomes, bodies, new_bodies,
        CASE WHEN auction.id IS NOT NULL THEN jsonb_build_object('item', market.auction_json(auction)) END);
EXCEPTION WHEN unique_violation THEN
    -- A request for another item has just committed one of the idempotency keys. A second try will find it.
    RETURN market.bids_place(batch);
END
$$;

-- A bid as the API shows it.
CREATE OR REPLACE FUNCTION market.bid_json(bid market.bids) RETURNS json LANGUAGE sql STABLE AS $$
    SELECT json_build_object('auction_id', bid.auction_id, 'number', bid.number, 'amount', bid.amount,
                             'bidder_id', bid.bidder_id, 'at', flagfall.rfc3339(bid.at))
$$;

-- Reads a page of an auction's bids, newest first. Operators see every bidder, a rider sees only which bids are their
-- own, and a merchant sees no bidder.
CREATE OR REPLACE FUNCTION market.bid_list(command jsonb)
RETURNS flagfall.result LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    auction uuid := flagfall.as_id(command ->> 'id');
    rider   text := CASE WHEN command #>> '{caller,role}' = 'rider' THEN command #>> '{caller,id}' END;
BEGIN
    IF NOT EXISTS (SELECT FROM market.auctions WHERE id = auction) THEN
        RETURN flagfall.answer('not_found');
    END IF;
    RETURN flagfall.page(command, 'bids', ARRAY(
        SELECT (market.bid_json(bid)::jsonb || CASE WHEN is_void THEN '{"is_void": true}' ELSE '{}' END::jsonb)
               - CASE WHEN command #>> '{caller,role}' = 'operator' OR bidder_id = rider THEN '' ELSE 'bidder_id' END
        FROM market.bids AS bid
        WHERE auction_id = auction AND number < coalesce((command ->> 'after')::bigint, 2147483647)
          AND (NOT (command -> 'mine')::boolean OR bidder_id = rider)
        ORDER BY number DESC LIMIT (command -> 'limit')::integer + 1), 'number');
END
$$;
