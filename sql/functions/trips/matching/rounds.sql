-- What dispatch-svc reads for a matching round: the trips that are waiting for an offer, or are due a review.

-- Returns a page of the trips that want an offer or a review, oldest first, in the cities that the `holder` leads.
-- Asking for the first page takes or renews their leases.
-- Of a crowd, only the oldest trips are in a round. The first page says where each crowd is cut off, in `turns`, and
-- the later pages are asked for with that. With `newcomers`, the round has only the trips that began to search in the
-- last two seconds, and none that is in a crowd.
CREATE OR REPLACE FUNCTION trips.round_read(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    asker text := command ->> 'holder';
    turns jsonb := command -> 'turns';
    since timestamptz := CASE WHEN command -> 'newcomers' = 'true' THEN now() - interval '2 s' END;
    after uuid := coalesce(flagfall.as_id(command ->> 'after'), '00000000-0000-0000-0000-000000000000');
    most  integer := (command -> 'limit')::integer + 1;
    page  jsonb;
BEGIN
    PERFORM flagfall.commit_lazily();
    IF NOT command ? 'after' THEN
        PERFORM trips.leases_take(asker);
    END IF;
    turns := coalesce(turns, trips.crowd_cutoffs(asker));
    page := (flagfall.page(command, 'trips', ARRAY(
        SELECT trips.round_trip_json(trip) FROM (
            (SELECT trip, id FROM trips.trips_waiting(asker) AS trip
             WHERE id > after
               AND CASE WHEN status_since < since THEN false
                        WHEN turns = '{}' THEN true
                        WHEN since IS NOT NULL THEN NOT turns ? trips.crowd_of(city, ride, dispatch, ready_at)
                        ELSE (id <= (turns ->> trips.crowd_of(city, ride, dispatch, ready_at))::uuid) IS NOT FALSE END
             ORDER BY id LIMIT most)
            UNION ALL SELECT trip, id FROM trips.trips_to_review(asker) AS trip WHERE id > after AND since IS NULL
            ORDER BY id LIMIT most) AS listed ORDER BY id), 'id')).body;
    IF since IS NULL THEN
        PERFORM trips.reviews_put_off(ARRAY(
            SELECT (id #>> '{}')::uuid FROM jsonb_path_query(page, '$.trips[*] ? (exists (@.holder)).id') AS id));
    END IF;
    RETURN flagfall.answer('ok', page || jsonb_build_object('turns', turns));
END
$$;

-- Takes or renews the lease of every city that has work for a round and no other leader.
CREATE OR REPLACE FUNCTION trips.leases_take(asker text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO trips.leases AS lease
    SELECT city, asker, now() + interval '3 s' FROM (
        SELECT city FROM trips.trips WHERE status = 'searching' AND coalesce(paused_until, '-infinity') <= now()
        UNION SELECT city FROM trips.reviews_due()) AS cities ORDER BY city
    ON CONFLICT (city) DO UPDATE SET holder = asker, expires_at = excluded.expires_at
    WHERE lease.holder = asker OR lease.expires_at <= now();
END
$$;

-- Returns a searching or a held trip as a round is told of it.
CREATE OR REPLACE FUNCTION trips.round_trip_json(trip trips.trips) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    reserved text;
BEGIN
    IF trip.reserved_driver_id IS NOT NULL THEN
        SELECT id INTO reserved FROM trips.drivers WHERE id = trip.reserved_driver_id AND online;
    END IF;
    RETURN jsonb_build_object(
        'id', trip.id, 'city', trip.city, 'queue', trip.ride -> 'queue',
        'product', trip.product, 'pickup', trip.ride -> 'pickup', 'dropoff', trip.ride -> 'dropoff',
        'needs', trip.ride -> 'needs', 'duration_s', trip.ride -> 'duration_s', 'dispatch', trip.dispatch,
        'pool', trip.ride -> 'pool', 'delivery', trip.ride -> 'delivery', 'ready_s', extract(epoch FROM trip.ready_at - now()),
        'searched_s', greatest(0, extract(epoch FROM now() - trip.status_since)),
        'excluded', trips.trip_excluded_drivers(trip.id), 'reserved', reserved)
        || CASE WHEN trip.status = 'accepted' THEN trips.review_json(trip) ELSE '{}' END;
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
    offer_s  interval;
BEGIN
    SELECT rider_id, reserved_driver_id, flagfall.seconds(dispatch -> 'offer_s') INTO rider, reserved, offer_s
    FROM trips.trips WHERE id = trip;
    RETURN array_remove(ARRAY(
        SELECT driver_id FROM trips.offers WHERE trip_id = trip
        AND (status = 'declined' OR (status = 'expired' AND expires_at > now() - interval '1 minute'))
        UNION SELECT driver_id FROM trips.events AS event WHERE trip_id = trip
        AND (trips.has_driver(status) OR (action = 'unreserve' AND actor <> 'timer'))
        -- A driver whom a review took it from is the fallback, once another has had the time to answer.
        AND NOT EXISTS (SELECT FROM trips.events WHERE trip_id = trip AND version = event.version + 1 AND actor = 'timer'
                                                   AND reason = trips.give_up_reason() AND at < now() - offer_s OFFSET 0)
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
