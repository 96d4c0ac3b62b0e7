-- A page of auctions, newest first. It is planned afresh for the filters that are given.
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
