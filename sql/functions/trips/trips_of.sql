-- The newest trips below an id in which a person is the rider, the driver or the merchant.
CREATE OR REPLACE FUNCTION trips.trips_of(person text, below uuid, most integer) RETURNS uuid[] LANGUAGE sql STABLE AS $$
    SELECT ARRAY(
        (SELECT id FROM trips.trips WHERE rider_id = person AND id < below ORDER BY id DESC LIMIT most)
        UNION (SELECT id FROM trips.trips WHERE driver_id = person AND id < below ORDER BY id DESC LIMIT most)
        UNION (SELECT id FROM trips.trips WHERE merchant_id = person AND id < below ORDER BY id DESC LIMIT most)
        ORDER BY id DESC LIMIT most)
$$;
