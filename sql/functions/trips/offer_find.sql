-- The calling driver's offer, or a bid on the calling rider's trip, with a refusal unless it can still be answered.
CREATE OR REPLACE FUNCTION trips.offer_find(command jsonb) RETURNS trips.offers LANGUAGE plpgsql AS $$
DECLARE
    offer trips.offers;
    owner text;
BEGIN
    SELECT * INTO offer FROM trips.offers WHERE id = flagfall.as_id(command ->> 'offer_id');
    owner := offer.driver_id;
    IF command #>> '{caller,role}' = 'rider' THEN
        owner := (SELECT rider_id FROM trips.trips WHERE id = offer.trip_id AND offer.bid IS NOT NULL);
    END IF;
    IF owner IS DISTINCT FROM command #>> '{caller,id}' THEN
        offer.refusal := 'not_found';
    ELSIF offer.status = 'pending' AND offer.expires_at <= now() THEN
        offer.refusal := 'offer_expired';
    END IF;
    RETURN offer;
END
$$;
