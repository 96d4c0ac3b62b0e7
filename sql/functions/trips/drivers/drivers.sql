-- Drivers as the API shows them: whether they are online, their vehicle, and their offers and trips. A driver has a
-- row only from their first offer or setting, and until then has the defaults.

-- Sets a driver online or offline, perhaps in another vehicle. A trip that they already have goes on, and they keep
-- the bookings that the vehicle suits.
CREATE OR REPLACE FUNCTION trips.driver_put(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    driver      trips.drivers := trips.driver_lock_with_bookings(command #>> '{caller,id}', true);
    new_vehicle jsonb := nullif(command -> 'vehicle', trips.vehicle_of(driver));
    is_online   boolean := command -> 'online';
    unsuited    uuid[];
    notes       jsonb := '{}';
BEGIN
    IF new_vehicle IS NOT NULL AND driver.stops <> '[]' THEN
        RETURN flagfall.refuse('driver_busy', 'The vehicle cannot change during a trip.');
    END IF;
    UPDATE trips.drivers SET online = is_online, vehicle = coalesce(new_vehicle, vehicle),
        idle_since = CASE WHEN is_online AND NOT online THEN now() ELSE idle_since END,
        home = CASE WHEN is_online THEN home END, home_until = CASE WHEN is_online THEN home_until END
    WHERE id = driver.id RETURNING * INTO driver;

    IF new_vehicle IS NOT NULL OR NOT driver.online THEN
        unsuited := ARRAY(SELECT id FROM trips.reservations_lock(driver.id)
                          WHERE NOT trips.vehicle_meets(trips.vehicle_of(driver), ride -> 'needs'));
        PERFORM trips.offers_lock(NULL, driver.id);
        notes := trips.offers_close(NULL, driver.id, NULL, 'driver_unavailable');
        notes := notes || jsonb_build_object('steps', trips.reservations_end(unsuited, 'The driver changed vehicle.'));
    END IF;
    INSERT INTO trips.outbox (driver_id, ends_turn) VALUES (driver.id, NOT driver.online);
    RETURN flagfall.answer('ok', trips.driver_json(driver) || trips.home_json(driver), notes);
END
$$;

-- Returns the named driver, or else the caller, who alone is shown their home.
CREATE OR REPLACE FUNCTION trips.driver_get(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    named  text := coalesce(command ->> 'driver_id', command #>> '{caller,id}');
    driver trips.drivers;
BEGIN
    SELECT * INTO driver FROM trips.drivers WHERE id = named;
    IF NOT FOUND THEN
        driver := ROW(named, true, NULL, '[]', 0, now(), NULL, NULL);
    END IF;
    RETURN flagfall.answer('ok', trips.driver_json(driver)
                                 || CASE WHEN command ? 'driver_id' THEN '{}' ELSE trips.home_json(driver) END);
END
$$;

-- Returns a page of the drivers who have a row, by id.
CREATE OR REPLACE FUNCTION trips.driver_list(command jsonb) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.page(command, 'drivers', ARRAY(
        SELECT trips.driver_json(driver) FROM trips.drivers AS driver WHERE id > coalesce(command ->> 'after', '')
        ORDER BY id LIMIT (command -> 'limit')::integer + 1), 'id')
$$;

-- Returns a driver as the API shows one.
CREATE OR REPLACE FUNCTION trips.driver_json(driver trips.drivers) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT to_jsonb(work) - 'product' || jsonb_build_object(
                'id', driver.id, 'online', driver.online, 'suspended', trips.is_suspended(driver.id),
                'vehicle', trips.vehicle_of(driver), 'stops', driver.stops, 'stops_version', driver.stops_version,
                'bookings', ARRAY(SELECT trips.booking_json(trip) FROM trips.reservations_of(driver.id) AS trip
                                  ORDER BY ready_at, id))
                || trips.reputation('rating', driver.id, 'driver')
            FROM trips.driver_work(driver.id) AS work);
END
$$;

-- Returns one row: a driver's open offers and trips as location replies and the driver's stream carry them, and the
-- product of those trips. It returns a table so that PostgreSQL can plan it into the query that calls it.
CREATE OR REPLACE FUNCTION trips.driver_work(driver text)
RETURNS TABLE (offers jsonb[], trips jsonb[], product text) LANGUAGE sql STABLE AS $$
    SELECT
        ARRAY(SELECT (trip.ride - '{note, order, passenger}'::text[]) || jsonb_strip_nulls(jsonb_build_object(
                  'id', offer.id, 'trip_id', trip.id, 'pickup_distance_m', offer.distance_m,
                  'stops', CASE WHEN trip.product <> 'ride' OR trips.offer_is_next(offer, trip) THEN offer.stops END,
                  'next_trip', nullif(trips.offer_is_next(offer, trip), false), 'pickup_eta_s', offer.match -> 'pickup_eta_s',
                  'bid', offer.bid, 'fare', trips.money_json(trip, trip.fare), 'discount', trip.discount,
                  'ready_at', flagfall.rfc3339(trip.ready_at), 'expires_at', flagfall.rfc3339(offer.expires_at)))
              FROM trips.offers AS offer JOIN trips.trips AS trip ON trip.id = offer.trip_id
              WHERE offer.driver_id = driver AND offer.status = 'pending' ORDER BY offer.id),
        coalesce(array_agg(jsonb_build_object('id', id, 'status', status, 'version', version)), '{}'), min(product)
    FROM trips.trips WHERE driver_id = driver AND trips.has_driver(status)
    OFFSET 0
$$;

-- Locks and returns a driver's row. If `is_real` says that the driver is known to exist, a missing row is made first.
-- Otherwise every column of a missing row is NULL.
CREATE OR REPLACE FUNCTION trips.driver_lock(driver_id text, is_real boolean)
RETURNS trips.drivers LANGUAGE plpgsql AS $$
DECLARE
    driver trips.drivers;
BEGIN
    IF is_real THEN
        INSERT INTO trips.drivers (id) VALUES (driver_id) ON CONFLICT DO NOTHING;
    END IF;
    SELECT * INTO driver FROM trips.drivers WHERE id = driver_id FOR NO KEY UPDATE;
    RETURN driver;
END
$$;

-- Returns a driver's vehicle, or the default car.
CREATE OR REPLACE FUNCTION trips.vehicle_of(driver trips.drivers) RETURNS jsonb LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(driver.vehicle, '@DEFAULT_VEHICLE@')
$$;

-- Says whether a driver has a trip in progress.
CREATE OR REPLACE FUNCTION trips.driver_is_carrying(driver text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM trips.drivers, jsonb_array_elements(stops) AS stop
        WHERE id = driver AND (SELECT status FROM trips.trips WHERE id = (stop ->> 'trip_id')::uuid) = 'in_progress');
END
$$;
