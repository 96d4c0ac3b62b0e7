-- Keeping a rider and a driver apart once either has given the other a low rating. Whatever this takes from a driver
-- looks as it would for any other cause, so that neither learns of the other's rating.

-- Separates the rider and the driver of a trip, and takes from the driver any booking or offer of that rider's.
-- Returns notes for trip-svc.
CREATE OR REPLACE FUNCTION trips.pair_separate(rider text, driver text, rated_by text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    theirs uuid[];
    notes  jsonb;
BEGIN
    PERFORM trips.driver_lock_with_bookings(driver, false);
    INSERT INTO trips.separations VALUES (rider, driver, rated_by) ON CONFLICT DO NOTHING;
    theirs := ARRAY(SELECT id FROM trips.reservations_lock(driver) WHERE rider_id = rider);
    notes := trips.offers_withdraw(ARRAY(
        SELECT id FROM trips.offers AS offer WHERE driver_id = driver AND status = 'pending'
           AND (SELECT rider_id FROM trips.trips WHERE id = offer.trip_id) = rider));
    RETURN notes || jsonb_build_object('steps', trips.reservations_end(theirs, 'One of the two gave the other a low rating.'));
END
$$;

-- Says whether a rider and a driver are kept apart.
CREATE OR REPLACE FUNCTION trips.are_separated(rider text, driver text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM trips.separations WHERE rider_id = rider AND driver_id = driver);
END
$$;

-- Returns the separations that a person's own ratings made. The others would give away ratings of that person.
CREATE OR REPLACE FUNCTION trips.separations_made_by(person text) RETURNS jsonb[] LANGUAGE sql STABLE AS $$
    SELECT ARRAY(SELECT to_jsonb(pair) FROM trips.separations AS pair
                 WHERE rider_id = person AND rated_by = 'rider'
                 UNION SELECT to_jsonb(pair) FROM trips.separations AS pair
                 WHERE driver_id = person AND rated_by = 'driver' ORDER BY 1)
$$;
