-- The caller's offer, with a refusal unless it can still be answered.
CREATE OR REPLACE FUNCTION trips.offer_find(command jsonb) RETURNS trips.offers LANGUAGE plpgsql AS $$
DECLARE
    offer trips.offers;
BEGIN
    SELECT * INTO offer FROM trips.offers WHERE id = flagfall.as_id(command ->> 'offer_id');
    IF offer.driver_id IS DISTINCT FROM command #>> '{caller,id}' THEN
        offer.refusal := 'not_found';
    ELSIF offer.status = 'pending' AND offer.expires_at <= now() THEN
        offer.refusal := 'offer_expired';
    END IF;
    RETURN offer;
END
$$;
