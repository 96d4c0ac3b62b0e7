-- Writes one step of a locked trip: its status, its history, and its driver's stops.
-- `taker` is the driver who gets the trip by this step, if anyone does, perhaps by `offer`.
CREATE OR REPLACE FUNCTION trips.trip_move(
    trip trips.trips, rule trips.rules, taker trips.drivers, offer trips.offers, command jsonb)
RETURNS trips.trips LANGUAGE plpgsql AS $$
DECLARE
    driver text := coalesce(taker.id, trip.driver_id);
BEGIN
    IF trip.product <> 'ride' THEN
        trip := trips.trip_promise(trip, rule.to_status, offer, command);
    END IF;
    IF trip.billing ? 'varies' THEN
        trip := trips.trip_bill(trip, rule, offer, command);
    END IF;
    trip.status := rule.to_status;
    trip.deadline_at := trips.trip_deadline(trip);
    UPDATE trips.trips
    SET status = trip.status, version = version + 1, status_since = clock_timestamp(), heard_at = NULL,
        deadline_at = trip.deadline_at, ready_at = trip.ready_at, ride = trip.ride, billing = trip.billing,
        wrong_codes = CASE WHEN rule.to_status <> 'searching' THEN wrong_codes END,
        pickup_by = trip.pickup_by, dropoff_by = trip.dropoff_by,
        driver_id = CASE WHEN rule.to_status <> 'searching' THEN driver END,
        vehicle = CASE WHEN taker.id IS NOT NULL THEN trips.vehicle_of(taker)
                       WHEN rule.to_status <> 'searching' THEN vehicle END
    WHERE id = trip.id AND version = trip.version
    RETURNING * INTO STRICT trip;

    INSERT INTO trips.events VALUES (trip.id, trip.version, trip.status_since, trip.status, rule.action,
                                     rule.actor, command #>> '{caller,id}', driver, command ->> 'reason', offer.match);
    IF driver IS NOT NULL THEN
        INSERT INTO trips.outbox (driver_id, ends_turn)
        VALUES (driver, trip.status = 'in_progress' OR (trip.status = 'searching' AND rule.actor <> 'operator'));
    END IF;
    IF driver IS NOT NULL AND trip.status <> 'arrived' THEN
        PERFORM trips.stops_follow(driver, trip, offer);
    END IF;
    RETURN trip;
END
$$;
