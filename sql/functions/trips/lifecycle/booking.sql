-- Booking: storing a ride or an order that dispatch-svc has priced.

-- Books a trip. A ride starts its search at once, unless it is for later. An order waits for its merchant.
CREATE OR REPLACE FUNCTION trips.trip_create(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    first     flagfall.result := trips.key_lookup(command);
    trip      trips.trips;
    refusal   flagfall.result;
    duplicate uuid;
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    ELSIF NOT flagfall.city_lock_for_booking(command ->> 'city') THEN
        RETURN flagfall.refuse('outside_service_area', 'The pickup is in no city.');
    END IF;
    trip := trips.trip_from_booking(command);
    refusal := trips.suspension_refusal(trip);
    IF refusal.outcome IS NOT NULL THEN
        RETURN refusal;
    END IF;
    IF trip.status <> 'searching' THEN
        PERFORM pg_advisory_xact_lock(hashtextextended('orders of ' || trip.rider_id, 0));
        IF (SELECT count(*) >= 20 FROM trips.trips
            WHERE rider_id = trip.rider_id AND trips.is_open(status) AND (product = 'delivery' OR status = 'scheduled')) THEN
            RETURN flagfall.refuse('limit_reached', 'The rider has 20 orders and bookings open.');
        END IF;
    END IF;
    -- Only apps, which send idempotency keys, are guarded against a second tap. A script that sends none means each booking.
    duplicate := CASE WHEN command #>> '{idempotency,fingerprint}' <> '' THEN trips.booking_duplicate(trip) END;
    IF duplicate IS NOT NULL THEN
        RETURN flagfall.refuse('just_booked', format('Trip %s is the same, and was booked moments ago.', duplicate));
    END IF;
    IF trip.voucher IS NOT NULL THEN
        refusal := trips.voucher_refusal(trip);
        IF refusal.outcome IS NOT NULL THEN
            RETURN refusal;
        END IF;
        trip.voucher_amount := (SELECT amount FROM trips.vouchers WHERE code = trip.voucher);
        trip := trips.trip_totaled(trip);
    END IF;
    INSERT INTO trips.trips SELECT trip.* ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN
        RETURN flagfall.answer('rider_busy');
    END IF;

    INSERT INTO trips.events (trip_id, version, at, status, action, actor, actor_id)
    VALUES (trip.id, 1, now(), trip.status, 'request', command #>> '{caller,role}', command #>> '{caller,id}');
    INSERT INTO trips.recent_pickups
    SELECT trip.city, trip.rider_id, now(), (trip.ride #> '{pickup,lat}')::float8, (trip.ride #> '{pickup,lon}')::float8
    WHERE trip.status <> 'scheduled'
    ON CONFLICT (city, rider_id) DO UPDATE SET at = excluded.at, lat = excluded.lat, lon = excluded.lon;
    RETURN trips.key_store(command, flagfall.answer('created', trips.trip_json(trip, command -> 'caller'),
        jsonb_build_object(
            'steps', jsonb_build_array(trips.step_note(trip, 'request', command #>> '{caller,role}', NULL)),
            'outbox', false)));
END
$$;

-- Builds the row that a booking starts as.
CREATE OR REPLACE FUNCTION trips.trip_from_booking(command jsonb) RETURNS trips.trips LANGUAGE plpgsql AS $$
DECLARE
    trip trips.trips := jsonb_populate_record(NULL::trips.trips, command);
BEGIN
    trip.id := flagfall.new_id();
    trip.version := 1;
    -- A passenger who phoned in has no account, so they get an id that no token has.
    trip.rider_id := coalesce(trip.rider_id, 'caller-' || gen_random_uuid());
    trip.product := trip.ride ->> 'product';
    trip.voucher := flagfall.pass_code_normalize(trip.voucher);
    trip.currency := trip.ride #>> '{fare,currency}';
    trip.fare := trip.ride #> '{fare,amount}';
    trip.ride := trip.ride - 'fare';
    trip.billing := trip.billing - 'fixed'; -- A flat or agreed fare is in fare_lines already.
    trip.status := 'searching';
    trip.created_at := now();
    trip.status_since := now();
    IF trip.product = 'delivery' THEN
        trip.status := 'ordered';
        trip.merchant_id := trip.ride #>> '{order,merchant_id}';
    ELSIF trip.ride ? 'pickup_at' THEN
        trip.status := 'scheduled';
        trip.ready_at := trip.ride ->> 'pickup_at';
    END IF;
    IF trip.product = 'delivery' OR trip.ride ? 'pin' THEN
        trip.code := to_char(('x' || left(gen_random_uuid()::text, 7))::bit(28)::integer % 10000, 'FM0000');
    END IF;
    trip.deadline_at := trips.trip_deadline(trip);
    RETURN trip;
END
$$;

-- Returns the id of an identical booking from the last five seconds, as a second tap would make, or NULL. A unique
-- index already stops a rider's second immediate ride. It does not stop a second order or booking ahead, nor a
-- passenger who phoned in, since each of those bookings gets a new rider id.
CREATE OR REPLACE FUNCTION trips.booking_duplicate(trip trips.trips) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    least_id uuid := flagfall.least_id(now() - interval '5 s');
BEGIN
    IF NOT trip.ride ? 'passenger' THEN
        RETURN (SELECT id FROM trips.trips WHERE rider_id = trip.rider_id AND id > least_id
                AND ride = trip.ride AND fare = trip.fare AND discount IS NULL
                AND trips.is_open(status) AND trip.status <> 'searching' LIMIT 1);
    END IF;
    PERFORM pg_advisory_xact_lock(hashtextextended(trip.ride::text, 0));
    RETURN (SELECT id FROM trips.trips WHERE city = trip.city AND id > least_id
            AND ride = trip.ride AND fare = trip.fare AND discount IS NULL AND trips.is_open(status) LIMIT 1);
END
$$;

-- Returns the first answer to a booking's idempotency key, or a bare `ok` if the key is new. dispatch-svc asks this
-- first, because a retry must succeed even if its quote has expired since.
CREATE OR REPLACE FUNCTION trips.booking_replay(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    first flagfall.result := trips.key_lookup(command);
BEGIN
    RETURN CASE WHEN first.outcome IS NULL THEN flagfall.answer('ok') ELSE first END;
END
$$;
