-- A page of the trips that want an offer, oldest first, in the cities that the holder leads. Of a crowd it
-- has only the oldest: the first page says which in `turns`, and the later ones are asked for with that.
-- With `newcomers`, it has only trips that began to search in the last two seconds, and none of those crowds'.
-- Asking for the first page takes or renews the lease of every city that has a search and no other
-- leader.
CREATE OR REPLACE FUNCTION trips.round_read(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    asker text := command ->> 'holder';
    turns jsonb := command -> 'turns';
    since timestamptz := CASE WHEN command -> 'newcomers' = 'true' THEN now() - interval '2 s' END;
    page  flagfall.result;
BEGIN
    PERFORM flagfall.commit_lazily();
    INSERT INTO trips.leases AS lease
    SELECT DISTINCT city, asker, now() + interval '3 s' FROM trips.trips
    WHERE status = 'searching' AND coalesce(paused_until, '-infinity') <= now() AND NOT command ? 'after' ORDER BY city
    ON CONFLICT (city) DO UPDATE SET holder = asker, expires_at = excluded.expires_at
    WHERE lease.holder = asker OR lease.expires_at <= now();

    turns := coalesce(turns, trips.crowd_turns(asker));
    page := flagfall.page(command, 'trips', ARRAY(
        SELECT jsonb_build_object(
            'id', id, 'city', city, 'queue', ride -> 'queue',
            'product', product, 'pickup', ride -> 'pickup', 'dropoff', ride -> 'dropoff',
            'needs', ride -> 'needs', 'duration_s', ride -> 'duration_s', 'dispatch', dispatch,
            'pool', ride -> 'pool', 'delivery', ride -> 'delivery', 'ready_s', extract(epoch FROM ready_at - now()),
            'searched_s', greatest(0, extract(epoch FROM now() - status_since)), 'excluded', trips.trip_excluded(id))
        FROM trips.trips_waiting(asker)
        WHERE id > coalesce(flagfall.as_id(command ->> 'after'), '00000000-0000-0000-0000-000000000000')
          AND CASE WHEN status_since < since THEN false
                   WHEN turns = '{}' THEN true
                   WHEN since IS NOT NULL THEN NOT turns ? trips.crowd_of(city, ride, dispatch, ready_at)
                   ELSE (id <= (turns ->> trips.crowd_of(city, ride, dispatch, ready_at))::uuid) IS NOT FALSE END
        ORDER BY id LIMIT (command -> 'limit')::integer + 1), 'id');
    RETURN flagfall.answer('ok', page.body::jsonb || jsonb_build_object('turns', turns));
END
$$;
