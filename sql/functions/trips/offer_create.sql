-- Offers a locked trip to one driver, if the truth here agrees with what dispatch-svc planned on.
CREATE OR REPLACE FUNCTION trips.offer_create(trip trips.trips, candidate jsonb)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    is_direct boolean := trip.dispatch ->> 'mode' = 'direct';
    spot      jsonb := candidate -> 'placing';
    driver    trips.drivers;
    offer     trips.offers;
BEGIN
    SELECT * INTO driver FROM trips.drivers WHERE id = candidate ->> 'id' FOR NO KEY UPDATE SKIP LOCKED;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    offer := ROW(flagfall.new_id(), trip.id, driver.id, 'pending', NULL, is_direct, (candidate -> 'distance_m')::float8,
                 now(), now() + flagfall.seconds(trip.dispatch -> 'offer_s'), candidate -> 'match', NULL, NULL, NULL);
    IF spot IS NOT NULL THEN
        offer.stops_version := spot -> 'stops_version';
        offer.stops := trips.stops_with(driver.stops, trip, (spot -> 'pickup_index')::integer,
                                        (spot -> 'dropoff_index')::integer);
    END IF;
    -- Either the driver gets an offer or geo-svc is out of date, so there is news for it both ways.
    INSERT INTO trips.outbox (driver_id) VALUES (driver.id);
    IF trips.driver_refusal(driver, trip, offer) IS NOT NULL OR NOT trips.driver_has_room(driver.id, is_direct) THEN
        RETURN false;
    END IF;
    INSERT INTO trips.offers SELECT offer.*;
    RETURN true;
END
$$;
