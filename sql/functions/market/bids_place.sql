-- Decides and commits a batch of bids on one auction, in the order of their arrival. The clock is
-- read under the lock that closing takes too, so a bid is either before the close and in it, or refused.
CREATE OR REPLACE FUNCTION market.bids_place(batch jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    auction  market.auctions;
    moment   timestamptz;
    minimum  bigint;
    outcomes text[];
    bodies   text[];
    bidders  text[];
    amounts  bigint[];
    made     text[];
BEGIN
    SELECT * INTO auction FROM market.auctions WHERE id = flagfall.as_id(batch ->> 'id') FOR NO KEY UPDATE;
    IF auction.status = 'open' AND flagfall.is_suspended(auction.leader_id) THEN
        auction := market.leader_unseat(auction);
    END IF;
    moment := clock_timestamp();
    SELECT * INTO outcomes, bodies FROM market.batch_replays(batch);
    outcomes := array_replace(outcomes, NULL, CASE
        WHEN auction.id IS NULL THEN 'not_found'
        WHEN auction.status IN ('closed', 'canceled') OR moment >= auction.closes_at THEN 'auction_closed'
        WHEN flagfall.is_suspended(auction.merchant_id) THEN 'merchant_suspended'
        WHEN moment < auction.opens_at THEN 'not_open' END);

    SELECT * INTO bidders, amounts FROM jsonb_to_record(batch) AS (callers text[], amount bigint[]);
    minimum := market.minimum_bid(auction);
    FOR place IN 1 .. cardinality(bidders) LOOP
        CONTINUE WHEN outcomes[place] IS NOT NULL;
        IF bidders[place] IN (auction.merchant_id, auction.listed_by) THEN
            outcomes[place] := 'own_deal';
        -- Below the reserve the highest bid wins nothing, so its bidder has cause to raise it.
        ELSIF bidders[place] = auction.leader_id AND auction.price >= auction.reserve THEN
            outcomes[place] := 'already_leading';
        ELSIF amounts[place] < minimum THEN
            outcomes[place] := 'bid_too_low';
        ELSE
            outcomes[place] := 'created';
            minimum := amounts[place] + auction.increment;
            auction.leader_id := bidders[place];
            auction.price := amounts[place];
        END IF;
    END LOOP;

    WITH placed AS (
        INSERT INTO market.bids AS bid
        SELECT auction.id, auction.bid_count + row_number() OVER (ORDER BY place), amount, moment, bidder
        FROM unnest(outcomes, bodies, bidders, amounts) WITH ORDINALITY AS given (outcome, body, bidder, amount, place)
        WHERE outcome = 'created' AND body IS NULL
        RETURNING market.bid_json(bid)::text AS body)
    SELECT array_agg(body) INTO made FROM placed;
    IF made IS NULL THEN
        PERFORM flagfall.commit_lazily();
    ELSE
        auction.bid_count := auction.bid_count + cardinality(made);
        auction.closes_at := greatest(auction.closes_at, moment + make_interval(secs => auction.extend_s));
        auction := market.auction_save(auction);
    END IF;
    RETURN market.batch_answer(batch, outcomes, bodies, made,
        CASE WHEN auction.id IS NOT NULL THEN jsonb_build_object('item', market.auction_json(auction)) END);
EXCEPTION WHEN unique_violation THEN
    -- A request for something else has just taken one of the keys, and can be seen by now.
    RETURN market.bids_place(batch);
END
$$;
