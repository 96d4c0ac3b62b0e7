-- What geo-svc keeps of each of these drivers. One without a row has the defaults.
CREATE OR REPLACE FUNCTION trips.driver_states(ids text[], state_version bigint)
RETURNS jsonb[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT jsonb_build_object(
            'id', named, 'version', state_version, 'vehicle', trips.vehicle_of(driver),
            'offers', work.offers, 'trips', work.trips, 'stops', (driver).stops,
            'carrying', work.product,
            'trip_ended_at', CASE WHEN work.product IS NULL THEN flagfall.rfc3339((
                SELECT max(status_since) FROM trips.trips
                WHERE driver_id = named AND NOT trips.is_open(status) AND status_since > now() - interval '1 hour')) END,
            'available', (driver).online IS NOT FALSE AND work.product IS DISTINCT FROM 'ride'
                         AND (SELECT 1 FROM trips.suspensions WHERE person_id = named) IS NULL,
            'reserved', work.offers <> '{}' AND NOT trips.driver_has_room(named, false))
        FROM unnest(ids) AS named,
        LATERAL (SELECT (SELECT stored FROM trips.drivers AS stored WHERE id = named) AS driver OFFSET 0) AS found,
        trips.driver_work(named) AS work);
END
$$;
