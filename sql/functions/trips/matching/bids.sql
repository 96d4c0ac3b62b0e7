-- Fare bids: a driver answers an offer with a price, and the rider takes one of the answers.

-- Records a driver's bid on an offer of a locked trip: the rider's price, or an `amount` of the driver's own.
CREATE OR REPLACE FUNCTION trips.offer_bid(trip trips.trips, command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    terms  jsonb := trip.ride -> 'bidding';
    amount jsonb := coalesce(command -> 'amount', terms -> 'price');
    offer  trips.offers;
BEGIN
    IF terms IS NULL THEN
        RETURN flagfall.refuse('illegal_transition', 'The trip has a fixed fare.');
    ELSIF amount NOT BETWEEN terms -> 'min' AND terms -> 'max' THEN
        RETURN flagfall.invalid_field('amount', format('must be from %s to %s', terms -> 'min', terms -> 'max'));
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

-- Returns the open bids on one of the caller's trips.
CREATE OR REPLACE FUNCTION trips.bid_list(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    trip trips.trips;
BEGIN
    trip := trips.trip_find(command);
    IF trip.id IS NULL THEN
        RETURN flagfall.answer('not_found');
    END IF;
    RETURN flagfall.answer('ok', jsonb_build_object('bids', trips.bids_open(trip)));
END
$$;

-- Returns the bids that a trip's rider could take now, cheapest first.
CREATE OR REPLACE FUNCTION trips.bids_open(trip trips.trips) RETURNS jsonb[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT trips.bid_json(offer, trip) FROM trips.offers AS offer
                 WHERE trip_id = trip.id AND refusal IS NULL AND bid IS NOT NULL AND expires_at > now()
                 ORDER BY bid, distance_m, id);
END
$$;

-- Returns a bid as its rider is shown it. The plate is kept back until the rider takes the bid.
CREATE OR REPLACE FUNCTION trips.bid_json(offer trips.offers, trip trips.trips) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
        'id', offer.id, 'trip_id', trip.id, 'driver_id', offer.driver_id,
        'fare', trips.money_json(trip, offer.bid),
        'vehicle', trips.vehicle_of(driver) - 'plate', 'pickup_eta_s', offer.match -> 'pickup_eta_s',
        'expires_at', flagfall.rfc3339(offer.expires_at)) || trips.reputation('driver_rating', driver.id, 'driver')
    FROM trips.drivers AS driver WHERE id = offer.driver_id
$$;
