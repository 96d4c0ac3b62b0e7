-- The same booking made moments ago, as a second tap would, or NULL. The unique index stops a rider's second
-- ride at once, but not a second order or booking ahead, nor a caller, who gets a new id each time.
CREATE OR REPLACE FUNCTION trips.booking_twin(trip trips.trips) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    least_id uuid := flagfall.least_id(now() - interval '5 s');
BEGIN
    IF NOT trip.ride ? 'passenger' THEN
        RETURN (SELECT id FROM trips.trips WHERE rider_id = trip.rider_id AND id > least_id
                AND ride = trip.ride AND trips.is_open(status) AND trip.status <> 'searching' LIMIT 1);
    END IF;
    PERFORM pg_advisory_xact_lock(hashtextextended(trip.ride::text, 0));
    RETURN (SELECT id FROM trips.trips WHERE city = trip.city AND id > least_id
            AND ride = trip.ride AND trips.is_open(status) LIMIT 1);
END
$$;
