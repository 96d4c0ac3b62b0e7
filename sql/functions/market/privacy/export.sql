-- Exports the data that the market has about a person.

-- Reads a page of one `part` of a person's data. If the part is not the market's, the outcome is `accepted`, which asks
-- market-svc to send the body on to trip-svc.
CREATE OR REPLACE FUNCTION market.person_export(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    person    text := flagfall.person_named(command, 'person_id');
    before_id uuid := flagfall.page_end(command);
    rows_max  integer := (command -> 'limit')::integer + 1;
    items     jsonb[];
BEGIN
    IF person IS NULL THEN
        RETURN flagfall.answer('not_found');
    END IF;
    CASE command ->> 'part'
    WHEN 'orders' THEN
        items := ARRAY(SELECT market.order_json(o)::jsonb FROM market.orders AS o
                       WHERE buyer_id = person AND id < before_id ORDER BY id DESC LIMIT rows_max);
    WHEN 'payments' THEN
        items := ARRAY(SELECT market.payment_json(payment)
                              - CASE WHEN payer_id = person THEN '{}' ELSE '{url, reference}' END::text[]
                       FROM market.payments AS payment
                       WHERE person IN (payer_id, driver_id) AND id < before_id ORDER BY id DESC LIMIT rows_max);
    WHEN 'auctions' THEN
        items := ARRAY(SELECT to_jsonb(auction) - '{leader_id, winner_id, listed_by, edited_version}'::text[]
                       FROM market.auctions AS auction
                       WHERE merchant_id = person AND id < before_id ORDER BY id DESC LIMIT rows_max);
    WHEN 'bids' THEN
        items := ARRAY(
            SELECT to_jsonb(bid) || jsonb_build_object('id', auction_id || '.' || number, 'at', flagfall.rfc3339(at))
            FROM market.bids AS bid
            WHERE bidder_id = person AND (auction_id, number) < (
                coalesce(flagfall.as_id(left(command ->> 'after', 36)), before_id),
                coalesce(substring(command ->> 'after' FROM '\.([0-9]{1,9})$')::integer, 0))
            ORDER BY auction_id DESC, number DESC LIMIT rows_max);
    ELSE
        RETURN flagfall.answer('accepted', command - 'caller' || jsonb_build_object('person_id', person));
    END CASE;
    RETURN flagfall.page(command, 'items', items, 'id');
END
$$;
