-- A driver answers an offer of a locked trip with the rider's price, or with an `amount` of their own.
CREATE OR REPLACE FUNCTION trips.offer_bid(trip trips.trips, command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    terms  jsonb := trip.ride -> 'bidding';
    amount jsonb := coalesce(command -> 'amount', terms -> 'price');
    offer  trips.offers;
BEGIN
    IF terms IS NULL THEN
        RETURN flagfall.refuse('illegal_transition', 'The trip has a fixed fare.');
    ELSIF amount NOT BETWEEN terms -> 'min' AND terms -> 'max' THEN
        RETURN flagfall.fault('amount', format('must be from %s to %s', terms -> 'min', terms -> 'max'));
    END IF;
    UPDATE trips.offers SET bid = amount::bigint, expires_at = now() + flagfall.seconds(trip.dispatch -> 'bid_s')
    WHERE id = flagfall.as_id(command ->> 'offer_id') AND refusal IS NULL AND expires_at > now() AND bid IS NULL
    RETURNING * INTO offer;
    IF NOT FOUND THEN
        RETURN flagfall.answer(coalesce((trips.offer_find(command)).refusal, 'offer_answered'));
    END IF;
    INSERT INTO trips.outbox (driver_id) VALUES (offer.driver_id);
    RETURN trips.key_store(command, flagfall.answer('accepted', trips.bid_json(offer, trip),
                                                    jsonb_build_object('bid_on', trip.id)));
END
$$;
