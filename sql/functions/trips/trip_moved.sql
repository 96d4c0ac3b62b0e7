-- A trip as a step leaves it. `taker` is the driver who gets it by this step, if anyone does, perhaps by `offer`.
CREATE OR REPLACE FUNCTION trips.trip_moved(
    trip trips.trips, rule trips.rules, taker trips.drivers, offer trips.offers, command jsonb)
RETURNS trips.trips LANGUAGE plpgsql AS $$
DECLARE
    car text := trips.car_standing(trip, rule, offer, command);
BEGIN
    IF trip.product <> 'ride' THEN
        trip := trips.trip_promise(trip, rule.to_status, offer, command);
    END IF;
    IF trip.billing ? 'varies' OR rule.to_status = 'canceled' OR command ? 'meter' THEN
        trip := trips.trip_bill(trip, rule, offer, command);
    END IF;
    trip.billing := CASE WHEN car IS NULL THEN trip.billing - '{car, heads_away}'::text[]
                         ELSE trip.billing || jsonb_build_object('car', car) END;
    trip.status := rule.to_status;
    trip.version := trip.version + 1;
    trip.status_since := clock_timestamp();
    trip.deadline_at := trips.trip_deadline(trip);
    IF taker.id IS NOT NULL THEN
        trip.driver_id := taker.id;
        trip.vehicle := trips.vehicle_of(taker);
    ELSIF trip.status = 'searching' THEN
        trip.driver_id := NULL;
        trip.vehicle := NULL;
        trip.wrong_codes := NULL;
    END IF;
    RETURN trip;
END
$$;
