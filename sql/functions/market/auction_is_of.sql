-- Whether the caller is an operator, or the merchant who listed the auction.
CREATE OR REPLACE FUNCTION market.auction_is_of(auction market.auctions, caller jsonb)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(caller ->> 'role' = 'operator'
                    OR (caller ->> 'role' = 'merchant' AND caller ->> 'id' = auction.merchant_id), false)
$$;
