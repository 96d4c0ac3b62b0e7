-- The members that only some trips have. The code would prove nothing if drivers or merchants saw it.
CREATE OR REPLACE FUNCTION trips.trip_extras(trip trips.trips, caller jsonb) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN jsonb_strip_nulls(jsonb_build_object(
        'ready_at', flagfall.rfc3339(trip.ready_at), 'pickup_by', flagfall.rfc3339(trip.pickup_by),
        'dropoff_by', flagfall.rfc3339(trip.dropoff_by),
        'code', CASE WHEN caller ->> 'role' IN ('rider', 'operator') THEN trip.code END));
END
$$;
