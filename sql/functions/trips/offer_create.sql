-- Offers a locked trip to one driver, if the truth here agrees with what geo-svc said.
CREATE OR REPLACE FUNCTION trips.offer_create(trip trips.trips, candidate jsonb)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    is_direct boolean := trip.dispatch ->> 'mode' = 'direct';
    driver    trips.drivers;
BEGIN
    SELECT * INTO driver FROM trips.drivers WHERE id = candidate ->> 'id' FOR NO KEY UPDATE SKIP LOCKED;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    -- Either the driver gets an offer or geo-svc is out of date, so there is news for it both ways.
    INSERT INTO trips.outbox (driver_id) VALUES (driver.id);
    IF trips.driver_refusal(driver, trip) IS NOT NULL OR NOT trips.driver_has_room(driver.id, is_direct) THEN
        RETURN false;
    END IF;
    INSERT INTO trips.offers VALUES (
        flagfall.new_id(), trip.id, driver.id, 'pending', NULL, is_direct, (candidate -> 'distance_m')::float8,
        now(), now() + flagfall.seconds(trip.dispatch -> 'offer_s'));
    RETURN true;
END
$$;
