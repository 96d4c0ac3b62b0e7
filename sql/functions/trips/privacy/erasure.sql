-- Erasing a person. Their id becomes a pseudonym and personal details are removed, but the money stays. It goes in
-- batches: trips.erasure_plan() names some trips, geo-svc deletes their trails, and trips.trips_erase() erases them.

-- Returns the spans of the next trips' trails, with those trips in the notes. The trails must go first, because
-- afterwards nothing says whose they were. Once no trips are left, this erases the rest, and notes whether the person
-- was ever `seen`.
-- If the command `waits_for` debts, and money is owed by the person or to them, the outcome is `accepted`, with some
-- of the `debts` for market-svc to settle.
CREATE OR REPLACE FUNCTION trips.erasure_plan(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    person   text := command ->> 'person_id';
    obstacle text;
    debts    jsonb[];
    batch    uuid[];
    is_last  boolean;
    was_seen boolean;
BEGIN
    PERFORM trips.driver_lock(person, false);
    obstacle := coalesce(trips.erasure_obstacle(person), (
        SELECT 'The person has paid for a voucher that is unused. Refund it, or write it off.'
        FROM jsonb_array_elements_text(command #> '{waits_for,vouchers}') AS paid (code)
        WHERE NOT EXISTS (SELECT FROM trips.trips WHERE voucher = paid.code AND status NOT IN ('canceled', 'expired')) LIMIT 1));
    IF obstacle IS NOT NULL THEN
        RETURN flagfall.refuse('person_busy', obstacle);
    END IF;
    debts := ARRAY(SELECT trips.amount_due_json(trip) FROM trips.trips AS trip
                   WHERE command #> '{waits_for,debts}' IS DISTINCT FROM 'false'
                     AND person IN (rider_id, driver_id) AND trips.amount_due(trip) > 0
                     AND NOT EXISTS (SELECT FROM trips.settlements WHERE trip_id = trip.id) ORDER BY id LIMIT 50);
    IF debts <> '{}' THEN
        RETURN flagfall.answer('accepted', jsonb_build_object('debts', debts));
    END IF;
    batch := trips.person_trip_ids(person, flagfall.page_end('{}'), 25);
    is_last := batch = '{}' AND NOT EXISTS (SELECT FROM trips.offers WHERE driver_id = person);
    IF is_last THEN
        was_seen := command @> '{"has_reported": true}' OR trips.person_is_known(person)
                 OR trips.person_is_known(command ->> 'pseudonym');
        PERFORM trips.person_erase(person, command ->> 'pseudonym');
    END IF;
    RETURN flagfall.answer('ok', jsonb_build_object('person_id', person, 'spans', ARRAY(
        SELECT to_jsonb(span) FROM trips.driven_spans(batch) AS span WHERE driver_id <> person AND since <= till)),
        CASE WHEN is_last THEN jsonb_build_object('more', false, 'seen', was_seen)
             ELSE command || jsonb_build_object('trips', batch) END);
END
$$;

-- Returns each stretch of time in which a driver drove for one of these ended trips. That of a next trip begins only
-- when the ride before it ended, since the way until then is another rider's. If it never began, `since` is after `till`.
CREATE OR REPLACE FUNCTION trips.driven_spans(ids uuid[])
RETURNS TABLE (driver_id text, since timestamptz, till timestamptz) LANGUAGE sql STABLE AS $$
    SELECT driver_id, trips.driver_free_at(taken), (
        SELECT min(at) FROM trips.events
        WHERE trip_id = taken.trip_id AND version > taken.version AND NOT trips.has_driver(status))
    FROM trips.events AS taken WHERE trip_id = ANY (ids) AND status = 'accepted'
$$;

-- Returns why a person cannot be erased now, or NULL. The minute's wait after a trip or an offer lets geo-svc store
-- the fixes that it holds, and lets Redis forget who lost an offer.
CREATE OR REPLACE FUNCTION trips.erasure_obstacle(person text) RETURNS text LANGUAGE sql STABLE AS $$
    WITH theirs AS (SELECT id, status, status_since, ride ? 'fare_pending' AS is_unpriced
                    FROM trips.trips WHERE person IN (rider_id, driver_id, merchant_id))
    SELECT CASE
        WHEN EXISTS (SELECT FROM theirs WHERE trips.is_open(status)) THEN 'The person has a trip under way.'
        WHEN EXISTS (SELECT FROM trips.reservations_of(person))
        THEN 'The person is reserved for a booking. Unassign them, or suspend them.'
        WHEN EXISTS (SELECT FROM theirs WHERE is_unpriced) THEN 'The fare of one of the person''s trips is not known yet.'
        WHEN EXISTS (SELECT FROM trips.offers WHERE driver_id = person AND status = 'pending')
        THEN 'The person has an offer or a fare bid open.'
        WHEN EXISTS (SELECT FROM trips.alarms
                     WHERE closed_at IS NULL AND (person_id = person OR trip_id IN (SELECT id FROM theirs)))
        THEN 'An alarm on one of the person''s trips is open.'
        WHEN EXISTS (SELECT FROM theirs WHERE status_since > now() - interval '1 minute')
          OR (SELECT expires_at FROM trips.offers WHERE driver_id = person ORDER BY id DESC LIMIT 1) > now() - interval '1 minute'
        THEN 'The person had a trip or an offer within the last minute. Try again shortly.' END
$$;

-- Removes a person, and all that is personal, from these ended trips and from some of the person's offers.
CREATE OR REPLACE FUNCTION trips.trips_erase(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    person text := command ->> 'person_id';
    alias  text := command ->> 'pseudonym';
    batch  uuid[] := ARRAY(SELECT jsonb_array_elements_text(command -> 'trips')::uuid);
BEGIN
    DELETE FROM trips.idempotency_keys
    WHERE caller = ANY (ARRAY(SELECT actor || ' ' || actor_id FROM trips.events WHERE trip_id = ANY (batch)
                              UNION SELECT 'driver ' || driver_id FROM trips.offers WHERE trip_id = ANY (batch)
                              UNION SELECT 'rider ' || rider_id FROM trips.trips WHERE id = ANY (batch)))
      AND coalesce(body ->> 'trip_id', body ->> 'id') = ANY (batch::text[]);
    -- Apps expect every trip to have a pickup and a drop-off, so both become 0, 0.
    UPDATE trips.trips SET rider_id = flagfall.pseudonymize(rider_id, person, alias),
        driver_id = flagfall.pseudonymize(driver_id, person, alias), merchant_id = flagfall.pseudonymize(merchant_id, person, alias),
        vehicle = vehicle - '{plate, description}'::text[], code = NULL, wrong_codes = NULL,
        ride = ride - '{queue, passenger}'::text[]
            || '{"erased": true, "note": null, "pickup": {"lat": 0, "lon": 0}, "dropoff": {"lat": 0, "lon": 0}}'
            || CASE WHEN merchant_id IS NULL THEN '{}' ELSE jsonb_build_object(
                   'order', jsonb_build_object('merchant_id', flagfall.pseudonymize(merchant_id, person, alias))) END
    WHERE id = ANY (batch);
    UPDATE trips.events SET reason = NULL, actor_id = flagfall.pseudonymize(actor_id, person, alias),
                            driver_id = flagfall.pseudonymize(driver_id, person, alias)
    WHERE trip_id = ANY (batch);
    UPDATE trips.offers SET stops = NULL WHERE trip_id = ANY (batch) AND stops IS NOT NULL;
    -- The offer of a shared trip or a next trip lists the stops of the others in the car.
    UPDATE trips.offers AS offer SET stops = NULL FROM trips.events AS taken
    WHERE taken.trip_id = ANY (batch) AND taken.status = 'accepted' AND offer.driver_id = taken.driver_id
      AND offer.id > taken.trip_id AND offer.stops @> jsonb_build_array(jsonb_build_object('trip_id', taken.trip_id));
    INSERT INTO trips.drivers (id, online) SELECT alias, false FROM trips.drivers WHERE id = person ON CONFLICT DO NOTHING;
    UPDATE trips.offers SET driver_id = alias, stops = NULL
    WHERE id = ANY (ARRAY(SELECT id FROM trips.offers WHERE driver_id = person AND status <> 'pending' LIMIT 1000));
    UPDATE trips.ratings SET comment = NULL WHERE trip_id = ANY (batch);
    UPDATE trips.alarms SET position = NULL, note = NULL, resolution = NULL, version = version + 1,
                            person_id = flagfall.pseudonymize(person_id, person, alias)
    WHERE trip_id = ANY (batch) AND closed_at IS NOT NULL;
    PERFORM flagfall.events_redact(batch || ARRAY(SELECT id FROM trips.alarms WHERE trip_id = ANY (batch)));
    RETURN flagfall.answer('ok', '{"more": true}');
END
$$;

-- Erases what is left of a person once they have no trips and no offers.
CREATE OR REPLACE FUNCTION trips.person_erase(person text, alias text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    held    uuid[] := trips.trips_ever_held(person);
    cleared uuid[];
BEGIN
    -- A rider's alarm may have the position of a driver who later gave the trip up.
    WITH changed AS (
        UPDATE trips.alarms SET position = NULL, version = version + 1
        WHERE position_source = 'car' AND position IS NOT NULL
          AND trip_id IN (SELECT trip_id FROM trips.events WHERE status = 'accepted' AND driver_id = person)
        RETURNING id)
    SELECT array_agg(id) INTO cleared FROM changed;
    PERFORM flagfall.events_redact(held || cleared || ARRAY(SELECT id FROM trips.alarms WHERE person IN (person_id, closed_by)));
    DELETE FROM trips.idempotency_keys WHERE person IN (body ->> 'driver_id', body ->> 'reserved_driver_id')
      AND caller = ANY (ARRAY(SELECT actor || ' ' || actor_id FROM trips.events WHERE trip_id = ANY (held)));
    UPDATE trips.trips SET reserved_driver_id = alias WHERE id = ANY (held) AND reserved_driver_id = person;
    UPDATE trips.events SET driver_id = alias, reason = NULL, actor_id = flagfall.pseudonymize(actor_id, person, alias)
    WHERE driver_id = person AND trip_id = ANY (held);
    UPDATE trips.events SET actor_id = alias, reason = NULL WHERE actor = 'operator' AND actor_id = person;
    UPDATE trips.alarms SET person_id = alias, position = NULL, note = NULL, resolution = NULL, version = version + 1,
                            city = CASE WHEN trip_id IS NOT NULL THEN city END
    WHERE person_id = person;
    UPDATE trips.alarms SET closed_by = alias, version = version + 1 WHERE closed_by = person;
    UPDATE trips.vouchers SET rider_id = alias WHERE rider_id = person;
    UPDATE trips.suspensions SET suspended_by = alias WHERE suspended_by = person;
    PERFORM trips.audit_erase(person, alias);
    DELETE FROM trips.suspensions WHERE person_id = person;
    DELETE FROM trips.reputations WHERE person_id = person;
    DELETE FROM trips.answer_records WHERE driver_id = person;
    DELETE FROM trips.separations WHERE rider_id = person;
    DELETE FROM trips.separations WHERE driver_id = person;
    DELETE FROM trips.recent_pickups WHERE rider_id = person;
    DELETE FROM trips.outbox WHERE driver_id = person;
    DELETE FROM trips.drivers WHERE id = person;
    PERFORM trips.keys_erase(person, '{operator}');
END
$$;

-- Returns the trips that a driver has ever taken or been reserved for, whoever has them now.
CREATE OR REPLACE FUNCTION trips.trips_ever_held(driver text) RETURNS uuid[] LANGUAGE sql STABLE AS $$
    SELECT ARRAY(SELECT trip_id FROM trips.events WHERE status = 'accepted' AND driver_id = driver
                 UNION SELECT trip_id FROM trips.events WHERE action = 'reserve' AND driver_id = driver)
$$;

-- Replaces a person's id in the audit trail. It runs with its owner's rights, because trip-svc's role may not change
-- that table.
CREATE OR REPLACE FUNCTION trips.audit_erase(person text, alias text)
RETURNS void LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    UPDATE trips.audit SET operator_id = alias WHERE operator_id = person;
    UPDATE trips.audit
    SET person_id = alias, body = NULL, path = regexp_replace(path, '^(/v1/(suspensions|people)/)[^/]+', '\1-')
    WHERE person_id = person;
$$;
