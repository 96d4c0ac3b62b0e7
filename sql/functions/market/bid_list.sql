-- A page of an auction's bids, newest first. A rider is told only which are their own, and a merchant not even that.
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
