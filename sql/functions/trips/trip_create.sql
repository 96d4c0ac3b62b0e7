-- Books a trip that dispatch-svc has priced. A ride starts its search, unless it is for later; an order
-- waits for its merchant.
CREATE OR REPLACE FUNCTION trips.trip_create(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    first flagfall.result := trips.key_lookup(command);
    trip  trips.trips;
    hitch flagfall.result;
    twin  uuid;
BEGIN
    IF first.outcome IS NOT NULL THEN
        RETURN first;
    ELSIF NOT flagfall.city_keep(command ->> 'city') THEN
        RETURN flagfall.refuse('outside_service_area', 'The pickup is in no city.');
    END IF;
    trip := trips.trip_of_booking(command);
    hitch := trips.party_refusal(trip);
    IF hitch.outcome IS NOT NULL THEN
        RETURN hitch;
    END IF;
    IF trip.status <> 'searching' THEN
        PERFORM pg_advisory_xact_lock(hashtextextended('orders of ' || trip.rider_id, 0));
        IF (SELECT count(*) >= 20 FROM trips.trips
            WHERE rider_id = trip.rider_id AND trips.is_open(status) AND (product = 'delivery' OR status = 'scheduled')) THEN
            RETURN flagfall.refuse('limit_reached', 'The rider has 20 orders and bookings open.');
        END IF;
    END IF;
    -- Apps send keys. A script that sends none has no finger, and means each booking.
    twin := CASE WHEN command #>> '{idempotency,fingerprint}' <> '' THEN trips.booking_twin(trip) END;
    IF twin IS NOT NULL THEN
        RETURN flagfall.refuse('just_booked', format('Trip %s is the same, and was booked moments ago.', twin));
    END IF;
    IF trip.voucher IS NOT NULL THEN
        hitch := trips.voucher_refusal(trip);
        IF hitch.outcome IS NOT NULL THEN
            RETURN hitch;
        END IF;
        trip.billing := coalesce(trip.billing, '{}')
            || (SELECT jsonb_build_object('voucher', amount) FROM trips.vouchers WHERE code = trip.voucher);
        trip := trips.trip_priced(trip);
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
