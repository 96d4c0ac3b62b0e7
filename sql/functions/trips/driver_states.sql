-- What geo-svc keeps of each of these drivers. One without a row has the defaults.
CREATE OR REPLACE FUNCTION trips.driver_states(ids text[], state_version bigint)
RETURNS jsonb[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT jsonb_build_object(
            'id', named, 'version', state_version, 'vehicle', trips.vehicle_of(driver),
            'offers', work.offers, 'trips', work.trips, 'stops', (driver).stops,
            'carrying', work.product,
            'busy_since_ms', (SELECT min(trips.accepted_ms((trip ->> 'id')::uuid)) FROM unnest(work.trips) AS trip),
            'ended', ARRAY(
                SELECT jsonb_build_object('from_ms', trips.accepted_ms(id), 'to_ms', ceil(extract(epoch FROM status_since) * 1000))
                FROM trips.trips
                WHERE driver_id = named AND NOT trips.is_open(status)
                  AND status_since > now() - @TRAIL_BACKLOG_MS@ * interval '1 ms'
                ORDER BY status_since DESC LIMIT @ENDED_SPANS_MAX@),
            'available', (driver).online IS NOT FALSE AND work.product IS DISTINCT FROM 'ride'
                         AND (SELECT 1 FROM trips.suspensions WHERE person_id = named) IS NULL,
            'reserved', work.offers <> '{}' AND NOT trips.driver_has_room(named, false))
        FROM unnest(ids) AS named,
        LATERAL (SELECT (SELECT stored FROM trips.drivers AS stored WHERE id = named) AS driver OFFSET 0) AS found,
        trips.driver_work(named) AS work);
END
$$;
