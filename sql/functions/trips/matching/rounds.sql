-- What dispatch-svc reads for a matching round: the trips that are waiting for an offer.

-- Returns a page of the trips that want an offer, oldest first, in the cities that the `holder` leads. Asking for the
-- first page takes or renews the lease of every city that has a search and no other leader.
-- Of a crowd, only the oldest trips are in a round. The first page says where each crowd is cut off, in `turns`, and
-- the later pages are asked for with that. With `newcomers`, the round has only the trips that began to search in the
-- last two seconds, and none that is in a crowd.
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

    turns := coalesce(turns, trips.crowd_cutoffs(asker));
    page := flagfall.page(command, 'trips', ARRAY(
        SELECT jsonb_build_object(
            'id', id, 'city', city, 'queue', ride -> 'queue',
            'product', product, 'pickup', ride -> 'pickup', 'dropoff', ride -> 'dropoff',
            'needs', ride -> 'needs', 'duration_s', ride -> 'duration_s', 'dispatch', dispatch,
            'pool', ride -> 'pool', 'delivery', ride -> 'delivery', 'ready_s', extract(epoch FROM ready_at - now()),
            'searched_s', greatest(0, extract(epoch FROM now() - status_since)), 'excluded', trips.trip_excluded_drivers(id),
            'reserved', CASE WHEN reserved_driver_id IS NOT NULL
                             THEN (SELECT id FROM trips.drivers WHERE id = reserved_driver_id AND online) END)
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

-- Returns the trips that want an offer now, in the cities that one copy of dispatch-svc leads.
CREATE OR REPLACE FUNCTION trips.trips_waiting(leader text) RETURNS SETOF trips.trips LANGUAGE sql STABLE AS $$
    SELECT * FROM trips.trips AS trip
    WHERE status = 'searching' AND coalesce(paused_until, '-infinity') <= now() AND deadline_at > now()
      AND city IN (SELECT city FROM trips.leases WHERE holder = leader)
      AND NOT EXISTS (SELECT FROM trips.offers WHERE trip_id = trip.id AND refusal IS NULL OFFSET 0)
$$;

-- Returns the drivers who must not be offered a trip. Those who declined it, had it before, gave it back or were taken
-- off it by an operator are excluded for good, as are its rider and those who are kept apart from its rider. Those who
-- let an offer of it run out are excluded for a minute. An operator overrules all that by reserving a driver.
CREATE OR REPLACE FUNCTION trips.trip_excluded_drivers(trip uuid) RETURNS text[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    rider    text;
    reserved text;
BEGIN
    SELECT rider_id, reserved_driver_id INTO rider, reserved FROM trips.trips WHERE id = trip;
    RETURN array_remove(ARRAY(
        SELECT driver_id FROM trips.offers WHERE trip_id = trip
        AND (status = 'declined' OR (status = 'expired' AND expires_at > now() - interval '1 minute'))
        UNION SELECT driver_id FROM trips.events WHERE trip_id = trip
        AND (trips.has_driver(status) OR (action = 'unreserve' AND actor <> 'timer'))
        UNION SELECT driver_id FROM trips.separations WHERE rider_id = rider
        UNION SELECT rider), reserved);
END
$$;

-- Returns a key that waiting trips share if the same cars would do for them all. Such trips need the same kind of
-- vehicle, are in one square whose side is a third of the search's first radius, and are either all due or all for
-- later. 333,585 is three times the metres in a degree.
CREATE OR REPLACE FUNCTION trips.crowd_of(city text, ride jsonb, dispatch jsonb, ready_at timestamptz)
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT jsonb_hash_extended(ride -> 'needs', hashtextextended(concat_ws(' ',
        city, ride ->> 'product', ready_at > now(),
        floor((ride -> 'pickup' -> 'lat')::float8 * 333585 / (dispatch -> 'radius_m')::integer)::integer,
        floor((ride -> 'pickup' -> 'lon')::float8 * 333585 / (dispatch -> 'radius_m')::integer)::integer), 0))::text
$$;

-- Returns {crowd: the id of its last trip that is in this round}. A crowd is more than 25 trips. A city's crowds
-- share 250 places by their sizes, though each has at least 25. That keeps a round short, and the next one follows at
-- once.
CREATE OR REPLACE FUNCTION trips.crowd_cutoffs(leader text) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT coalesce(jsonb_object_agg(crowd, (
            SELECT id FROM unnest(ids) AS id ORDER BY id OFFSET least(places, cardinality(ids)) - 1 LIMIT 1)), '{}')
        FROM (SELECT crowd, array_agg(id) AS ids,
                     greatest(25, 250 * count(*) / sum(count(*)) OVER (PARTITION BY city))::integer AS places
              FROM trips.trips_waiting(leader), trips.crowd_of(city, ride, dispatch, ready_at) AS crowd
              GROUP BY city, crowd HAVING count(*) > 25) AS crowds);
END
$$;

-- Leaves trips that are not yet due out of the coming rounds, each for at most its `pause_s`. The argument is
-- [{trip_id, pause_s}]. A few such trips cost a round nothing, so the pauses are only long enough to bring them back
-- at about ten a second.
CREATE OR REPLACE FUNCTION trips.searches_pause(pauses jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    enough_s float8;
    pause    record;
BEGIN
    IF pauses = '[]' THEN
        RETURN;
    END IF;
    SELECT (count(*) + jsonb_array_length(pauses)) / 10.0 INTO enough_s FROM trips.trips
    WHERE status = 'searching' AND coalesce(paused_until, '-infinity') > now();
    FOR pause IN SELECT * FROM jsonb_to_recordset(pauses) AS (trip_id uuid, pause_s float8) WHERE enough_s >= 1 LOOP
        -- The random part keeps trips that were paused together from all coming back in one round.
        UPDATE trips.trips SET paused_until = now() + make_interval(secs => least(pause.pause_s, enough_s) * (1 - random() / 4))
        WHERE id = (SELECT id FROM trips.trips WHERE id = pause.trip_id FOR NO KEY UPDATE SKIP LOCKED);
    END LOOP;
END
$$;
