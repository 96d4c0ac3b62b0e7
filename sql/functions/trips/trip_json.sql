-- A trip as the API shows it to this caller.
CREATE OR REPLACE FUNCTION trips.trip_json(trip trips.trips, caller jsonb) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT trip.ride || jsonb_build_object(
        'id', trip.id, 'status', trip.status, 'version', trip.version, 'city', trip.city,
        'rider_id', trip.rider_id, 'driver_id', trip.driver_id, 'vehicle', trip.vehicle,
        'created_at', flagfall.rfc3339(trip.created_at), 'updated_at', flagfall.rfc3339(trip.status_since))
    || CASE WHEN trip.product = 'ride' AND trip.code IS NULL THEN '{}' ELSE trips.trip_extras(trip, caller) END
$$;
