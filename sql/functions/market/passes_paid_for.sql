-- The passes that a person has paid money for, and that have been neither checked in nor let expire.
CREATE OR REPLACE FUNCTION market.passes_paid_for(person text) RETURNS SETOF market.passes LANGUAGE sql STABLE AS $$
    SELECT pass.* FROM market.orders JOIN market.passes AS pass ON order_id = id
    WHERE buyer_id = person AND status = 'paid' AND amount > 0 AND checked_in_at IS NULL
      AND coalesce(pass.expires_at > now(), true)
$$;
