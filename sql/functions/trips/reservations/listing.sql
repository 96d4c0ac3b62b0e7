-- What drivers are shown of rides that are booked ahead: those that they could claim, and those that they hold.

-- Returns a page of the caller's own bookings, or else of a city's that they could claim, soonest first.
CREATE OR REPLACE FUNCTION trips.booking_list(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql STABLE AS $$
DECLARE
    driver   text := command #>> '{caller,id}';
    after_id uuid := coalesce(flagfall.as_id(command ->> 'after'), flagfall.least_id('epoch'));
    after_at timestamptz := coalesce((SELECT ready_at FROM trips.trips WHERE id = after_id), '-infinity');
    most     integer := (command -> 'limit')::integer + 1;
    car      jsonb := trips.vehicle_of((SELECT stored FROM trips.drivers AS stored WHERE id = driver));
BEGIN
    IF (command -> 'mine')::boolean THEN
        RETURN flagfall.page(command, 'bookings', ARRAY(
            SELECT trips.booking_json(trip) FROM trips.reservations_of(driver) AS trip
            WHERE city = coalesce(command ->> 'city', city) AND (ready_at, id) > (after_at, after_id)
            ORDER BY ready_at, id LIMIT most), 'id');
    ELSIF NOT command ? 'city' THEN
        RETURN flagfall.invalid_field('city', 'is required unless mine is true');
    END IF;
    RETURN flagfall.page(command, 'bookings', ARRAY(
        SELECT trips.booking_json(trip) FROM trips.trips AS trip
        WHERE status = 'scheduled' AND product = 'ride' AND reserved_driver_id IS NULL AND city = command ->> 'city'
          AND (ready_at, id) > (after_at, after_id) AND trips.vehicle_meets(car, ride -> 'needs')
          AND trips.booking_is_open_to(trip, driver) AND NOT trips.booking_clashes(trip, driver)
        ORDER BY ready_at, id LIMIT most), 'id');
END
$$;

-- Returns a booking as those lists show it, with nothing of its rider.
CREATE OR REPLACE FUNCTION trips.booking_json(trip trips.trips) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_strip_nulls(jsonb_build_object(
        'id', trip.id, 'status', trip.status, 'version', trip.version, 'city', trip.city,
        'pickup_at', trip.ride -> 'pickup_at', 'pickup_local', trip.ride -> 'pickup_local',
        'pickup', trips.booking_place(trip, 'pickup'), 'dropoff', trips.booking_place(trip, 'dropoff'),
        'fare', trips.money_json(trip, trip.fare), 'discount', trip.discount, 'pricing', trip.ride -> 'pricing',
        'needs', trip.ride -> 'needs', 'distance_m', trip.ride -> 'distance_m', 'duration_s', trip.ride -> 'duration_s'))
$$;

-- Returns one end of a booking. Any driver can read an unclaimed one, which says when somebody will leave their home,
-- so its places are rounded to about a kilometre.
CREATE OR REPLACE FUNCTION trips.booking_place(trip trips.trips, stop text) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN trip.reserved_driver_id IS NOT NULL THEN trip.ride -> stop ELSE jsonb_build_object(
        'lat', round((trip.ride -> stop -> 'lat')::numeric, 2), 'lon', round((trip.ride -> stop -> 'lon')::numeric, 2)) END
$$;
