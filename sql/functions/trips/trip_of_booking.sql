-- The row that a booking starts as.
CREATE OR REPLACE FUNCTION trips.trip_of_booking(command jsonb) RETURNS trips.trips LANGUAGE plpgsql AS $$
DECLARE
    trip trips.trips := jsonb_populate_record(NULL::trips.trips, command);
BEGIN
    trip.id := flagfall.new_id();
    trip.version := 1;
    -- A caller has no account, so their id is one that no token has.
    trip.rider_id := coalesce(trip.rider_id, 'caller-' || gen_random_uuid());
    trip.product := trip.ride ->> 'product';
    trip.voucher := flagfall.as_code(trip.voucher);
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
