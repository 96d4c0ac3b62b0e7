-- A page of the trips that want an offer, oldest first, in the cities that the holder leads.
-- Asking for the first page takes or renews the lease of every city that has a search and no other
-- leader.
CREATE OR REPLACE FUNCTION trips.round_read(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    asker text := command ->> 'holder';
BEGIN
    PERFORM flagfall.commit_lazily();
    INSERT INTO trips.leases AS lease
    SELECT DISTINCT city, asker, now() + interval '3 s' FROM trips.trips
    WHERE status = 'searching' AND NOT command ? 'after' ORDER BY city
    ON CONFLICT (city) DO UPDATE SET holder = asker, expires_at = excluded.expires_at
    WHERE lease.holder = asker OR lease.expires_at <= now();

    RETURN flagfall.page(command, 'trips', ARRAY(
        SELECT jsonb_build_object(
            'id', id, 'city', city, 'queue', ride -> 'queue',
            'product', product, 'pickup', ride -> 'pickup', 'dropoff', ride -> 'dropoff',
            'needs', ride -> 'needs', 'duration_s', ride -> 'duration_s', 'dispatch', dispatch,
            'pool', ride -> 'pool', 'delivery', ride -> 'delivery', 'ready_s', extract(epoch FROM ready_at - now()),
            'searched_s', greatest(0, extract(epoch FROM now() - status_since)), 'excluded', trips.trip_excluded(id))
        FROM trips.trips
        WHERE status = 'searching' AND deadline_at > now()
          AND id > coalesce(flagfall.as_id(command ->> 'after'), '00000000-0000-0000-0000-000000000000')
          AND city IN (SELECT city FROM trips.leases WHERE holder = asker)
          AND trips.offers_pending(id, NULL) = '{}'
        ORDER BY id LIMIT (command -> 'limit')::integer + 1), 'id');
END
$$;
