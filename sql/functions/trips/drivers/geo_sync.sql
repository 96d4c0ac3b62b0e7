-- Keeping geo-svc's copy of each driver's state true. Every change to a driver commits with a row in trips.outbox,
-- and trip-svc sends those drivers' present states. When Redis loses its data, every driver goes into the outbox
-- again.

-- Claims a batch of the outbox for two seconds, and returns its drivers' states as they are now.
CREATE OR REPLACE FUNCTION trips.outbox_claim(jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    ids     bigint[];
    drivers text[];
    turns   jsonb; -- when each driver lost their place in any queue
    resent  boolean; -- whether any are there because Redis has lost something
    version bigint;
BEGIN
    PERFORM flagfall.commit_lazily();
    -- One claim at a time, so that a later view of a driver always has the higher version.
    PERFORM pg_advisory_xact_lock(hashtext('trips.outbox'));
    WITH claimed AS (
        UPDATE trips.outbox SET claimed_until = now() + interval '2 s'
        WHERE ctid = ANY (ARRAY(SELECT ctid FROM trips.outbox WHERE claimed_until < now()
                                ORDER BY can_wait, id LIMIT 500 FOR UPDATE SKIP LOCKED))
        RETURNING id, driver_id, ends_turn, created_at, can_wait)
    SELECT array_agg(id), array_agg(DISTINCT driver_id),
           jsonb_object_agg(driver_id, created_at ORDER BY id) FILTER (WHERE ends_turn), bool_or(can_wait)
    INTO ids, drivers, turns, resent FROM claimed;
    IF ids IS NULL THEN
        RETURN flagfall.answer('not_found');
    END IF;

    -- The clock keeps versions rising even in a database that was restored from a backup.
    version := setval('trips.state_versions', greatest(
        nextval('trips.state_versions'), extract(epoch FROM clock_timestamp()) * 1000)::bigint);
    RETURN flagfall.answer('ok',
        jsonb_build_object('drivers', trips.driver_states(drivers, version), 'resent', resent)
            || CASE WHEN turns IS NULL THEN '{}' ELSE jsonb_build_object('turns', turns) END,
        jsonb_build_object('ids', ids, 'more', cardinality(ids) = 500));
END
$$;

-- Deletes the rows of a claim, once geo-svc has stored their states. The test of `can_wait` is always true. It is there
-- so that the primary key, which begins with that column, can be used.
CREATE OR REPLACE FUNCTION trips.outbox_clear(claim jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    PERFORM flagfall.commit_lazily();
    DELETE FROM trips.outbox
    WHERE can_wait IN (false, true) AND id = ANY (ARRAY(SELECT jsonb_array_elements(claim -> 'ids')::bigint));
    RETURN flagfall.answer('ok');
END
$$;

-- Returns what geo-svc keeps of each of these drivers.
CREATE OR REPLACE FUNCTION trips.driver_states(ids text[], state_version bigint)
RETURNS jsonb[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT jsonb_build_object(
            'id', named, 'version', state_version, 'vehicle', trips.vehicle_of(driver),
            'offers', work.offers, 'trips', work.trips, 'stops', (driver).stops,
            'carrying', CASE WHEN may_work AND is_last_ride THEN 'last_ride' ELSE work.product END,
            'busy_since_ms', (SELECT min(ms) FROM unnest(work.trips) AS trip, trips.trip_accepted_ms((trip ->> 'id')::uuid)),
            'ended', ARRAY(
                SELECT jsonb_build_object('from_ms', (SELECT ms FROM trips.trip_accepted_ms(trips.id)),
                                          'to_ms', ceil(extract(epoch FROM status_since) * 1000))
                FROM trips.trips
                WHERE driver_id = named AND NOT trips.is_open(status)
                  AND status_since > now() - @TRAIL_BACKLOG_MS@ * interval '1 ms'
                ORDER BY status_since DESC LIMIT @ENDED_SPANS_MAX@),
            'available', may_work AND (work.product IS DISTINCT FROM 'ride' OR is_last_ride),
            'reserved', work.offers <> '{}' AND NOT trips.driver_has_room(named, false))
        FROM unnest(ids) AS named,
        LATERAL (SELECT (SELECT stored FROM trips.drivers AS stored WHERE id = named) AS driver OFFSET 0) AS found,
        trips.driver_work(named) AS work,
        LATERAL (SELECT (driver).online IS NOT FALSE AND (SELECT 1 FROM trips.suspensions WHERE person_id = named) IS NULL,
                        work.product = 'ride' AND cardinality(work.trips) = 1 AND work.trips[1] ->> 'status' = 'in_progress'
                 OFFSET 0) AS standing (may_work, is_last_ride));
END
$$;

-- Returns when a trip's present driver took it, in Unix milliseconds. It returns a table so that PostgreSQL can plan it
-- into the query that calls it.
CREATE OR REPLACE FUNCTION trips.trip_accepted_ms(trip uuid) RETURNS TABLE (ms bigint) LANGUAGE sql STABLE AS $$
    SELECT floor(extract(epoch FROM at) * 1000)::bigint FROM trips.events
    WHERE trip_id = trip AND status = 'accepted' ORDER BY version DESC LIMIT 1
$$;

-- Records geo-svc's answer to a poll: {epoch, whole, wanted}. An epoch names one life of a Redis shard's data, so a
-- new one means that data was lost, and every driver goes into the outbox again. So do the `wanted` drivers, whose
-- reports are waiting for their states.
-- Returns what geo-svc is to be told at the next poll. It has notes while there is a reason to poll again soon.
CREATE OR REPLACE FUNCTION trips.geo_epoch_record(answer jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    watch   trips.geo_watch;
    known   text[];
    heard   text[] := string_to_array(answer ->> 'epoch', ' ');
    whole   boolean := answer -> 'whole' IS DISTINCT FROM 'false';
    is_new  boolean;
    is_busy boolean;
BEGIN
    PERFORM flagfall.commit_lazily();
    SELECT * INTO watch FROM trips.geo_watch FOR UPDATE;
    known := string_to_array(watch.epoch, ' ');
    is_new := NOT heard <@ known;
    is_busy := is_new OR watch.resending_through IS NOT NULL;
    IF is_new THEN
        watch.first_version := nextval('trips.state_versions');
        watch.resending_through := trips.outbox_refill();
    END IF;
    IF is_busy AND NOT EXISTS (SELECT FROM trips.outbox
                               WHERE can_wait IN (false, true) AND id <= watch.resending_through) THEN
        watch.resending_through := NULL;
    END IF;

    IF jsonb_array_length(answer -> 'wanted') > 0 THEN
        is_busy := true;
        INSERT INTO trips.outbox (driver_id)
        SELECT jsonb_array_elements_text(answer -> 'wanted') COLLATE "C"
        EXCEPT SELECT driver_id FROM trips.outbox WHERE NOT can_wait;
    END IF;

    -- A shard that is down keeps its last epoch. `listening_since` moves on meanwhile, so no driver counts as silent.
    UPDATE trips.geo_watch SET polled_at = now(),
        first_version = watch.first_version, resending_through = watch.resending_through,
        epoch = array_to_string(CASE WHEN whole THEN heard WHEN is_new THEN (heard || known)[:1000] ELSE known END, ' '),
        listening_since = CASE WHEN is_new OR NOT whole OR polled_at < now() - interval '2 s' THEN now()
                               ELSE listening_since END;
    RETURN flagfall.answer('ok',
        jsonb_build_object('epoch', answer -> 'epoch', 'first_version', watch.first_version,
                           'resent', watch.resending_through IS NULL),
        CASE WHEN is_busy THEN '{}'::jsonb END);
END
$$;

-- Puts every driver into the outbox again: those with work first, then those who are online, then the rest. A driver
-- who is still waiting from the last time is not added twice, however often epochs change. Returns the id of the
-- outbox's last row.
-- Everybody gets a row that can wait, even beside one that cannot. Only such a row marks its batch as `resent`, which
-- has geo-svc unsettle any record that the driver left behind in another area while their home was lost.
CREATE OR REPLACE FUNCTION trips.outbox_refill() RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO trips.outbox (driver_id)
    SELECT driver_id FROM trips.trips WHERE trips.has_driver(status)
    UNION SELECT driver_id FROM trips.offers WHERE status = 'pending'
    EXCEPT SELECT driver_id FROM trips.outbox WHERE claimed_until = '-infinity' AND NOT can_wait;
    INSERT INTO trips.outbox (can_wait, driver_id)
    SELECT true, id FROM trips.drivers WHERE online
    EXCEPT SELECT can_wait, driver_id FROM trips.outbox WHERE claimed_until = '-infinity';
    INSERT INTO trips.outbox (can_wait, driver_id)
    SELECT true, id FROM trips.drivers WHERE NOT online
    UNION ALL SELECT true, person_id FROM trips.suspensions
    EXCEPT SELECT can_wait, driver_id FROM trips.outbox WHERE claimed_until = '-infinity';
    RETURN (SELECT coalesce(max(id), 0) FROM trips.outbox);
END
$$;
