-- What geo-svc needs to measure a trip that has started: whose fixes, from when to when, and what was booked.
CREATE OR REPLACE FUNCTION trips.trail_span(trip trips.trips) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
        'driver_id', trip.driver_id, 'city', trip.city, 'from', flagfall.rfc3339(at),
        'to', flagfall.rfc3339(CASE WHEN trip.status = 'in_progress' THEN now() ELSE trip.status_since END),
        'dropped_off_at', trip.billing -> 'dropped_off_at',
        'ride', jsonb_build_object('pickup', trip.ride -> 'pickup', 'dropoff', trip.ride -> 'dropoff',
                                   'distance_m', trip.ride -> 'distance_m', 'duration_s', trip.ride -> 'duration_s'))
    FROM trips.events WHERE trip_id = trip.id AND status = 'in_progress'
$$;
