-- Whether the market has any record of somebody with this id, in any role.
CREATE OR REPLACE FUNCTION market.person_is_known(person text) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT EXISTS (SELECT FROM market.orders WHERE buyer_id = person)
        OR EXISTS (SELECT FROM market.bids WHERE bidder_id = person)
        OR EXISTS (SELECT FROM market.auctions WHERE person IN (merchant_id, listed_by))
        OR EXISTS (SELECT FROM market.passes WHERE checked_in_by = person)
$$;
