-- Suspensions, which shut a person out in every role.

-- Suspends a person. Their offers are withdrawn and their searches and reservations ended, but a trip that has a driver
-- is left for the operator to end or reassign. `has_reported` says whether geo-svc knows them as a driver, if it could
-- be asked.
CREATE OR REPLACE FUNCTION trips.suspension_put(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    person     text := command ->> 'person_id';
    suspension trips.suspensions;
    driver     trips.drivers;
    held       uuid[];
    notes      jsonb;
BEGIN
    IF person = command #>> '{caller,id}' THEN
        RETURN flagfall.refuse('forbidden', 'Operators cannot suspend themselves.');
    END IF;
    INSERT INTO trips.suspensions AS old (person_id, reason, suspended_by, was_seen)
    VALUES (person, command ->> 'reason', command #>> '{caller,id}',
            trips.person_is_known(person) OR (command -> 'has_reported')::boolean)
    ON CONFLICT (person_id) DO UPDATE SET reason = coalesce(excluded.reason, old.reason),
        was_seen = greatest(old.was_seen, excluded.was_seen)
    RETURNING * INTO suspension;

    PERFORM trips.bookings_make_due(person);
    driver := trips.driver_lock_with_bookings(person, false);
    held := ARRAY(SELECT id FROM trips.reservations_lock(person));
    UPDATE trips.suspensions SET was_driving = true WHERE person_id = person AND driver.stops <> '[]';
    PERFORM trips.offers_lock(NULL, person);
    notes := trips.offers_close(NULL, person, NULL, 'driver_unavailable');
    notes := notes || jsonb_build_object('steps', trips.reservations_end(held, 'The driver was suspended.'));
    INSERT INTO trips.outbox (driver_id) VALUES (person);
    RETURN flagfall.answer('ok', trips.suspension_json(suspension), notes);
END
$$;

-- Brings forward the deadlines of a suspended person's trips that await a merchant's answer or a
-- driver, so that the timer cancels them. Later bookings are judged when they fall due.
CREATE OR REPLACE FUNCTION trips.bookings_make_due(person text) RETURNS void LANGUAGE sql AS $$
    UPDATE trips.trips SET deadline_at = now() WHERE id = ANY (ARRAY(
        SELECT id FROM trips.trips
        WHERE person IN (rider_id, merchant_id) AND trips.is_open(status) AND status IN ('ordered', 'searching')
        ORDER BY id FOR NO KEY UPDATE))
$$;

-- Lifts a suspension.
CREATE OR REPLACE FUNCTION trips.suspension_delete(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    suspension trips.suspensions;
BEGIN
    DELETE FROM trips.suspensions WHERE person_id = command ->> 'person_id' RETURNING * INTO suspension;
    IF NOT FOUND THEN
        RETURN flagfall.refuse('not_found', 'The person is not suspended.');
    END IF;
    INSERT INTO trips.outbox (driver_id) VALUES (suspension.person_id);
    RETURN flagfall.answer('ok', trips.suspension_json(suspension), '{}');
END
$$;

-- Returns a page of the suspensions, by person.
CREATE OR REPLACE FUNCTION trips.suspension_list(command jsonb) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT flagfall.page(command, 'suspensions', ARRAY(
        SELECT trips.suspension_json(suspension) FROM trips.suspensions AS suspension
        WHERE person_id > coalesce(command ->> 'after', '')
        ORDER BY person_id LIMIT (command -> 'limit')::integer + 1), 'person_id')
$$;

-- Returns a suspension as the API shows it. An id that nobody has used gets a notice: it may be shut out before its
-- first use, but more often it was mistyped.
CREATE OR REPLACE FUNCTION trips.suspension_json(suspension trips.suspensions) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
        'person_id', suspension.person_id, 'reason', suspension.reason, 'suspended_by', suspension.suspended_by,
        'suspended_at', flagfall.rfc3339(suspension.suspended_at), 'seen', suspension.was_seen)
        || CASE WHEN NOT suspension.was_seen THEN jsonb_build_object(
               'notice', 'Nobody of that id has been seen outside the market: it has no trip, no driver''s report and no '
                         'operator''s change. Purchases, bids and listings are not looked at. The suspension holds all the same, so check the spelling.') ELSE '{}' END
$$;

-- Says whether an operator has suspended the person.
CREATE OR REPLACE FUNCTION trips.is_suspended(person text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM trips.suspensions WHERE person_id = person);
END
$$;

-- Refuses a trip whose rider or merchant is suspended, or returns a NULL outcome. It is asked on booking, when a
-- booking or an order falls due, and when a driver takes the trip.
CREATE OR REPLACE FUNCTION trips.suspension_refusal(trip trips.trips) RETURNS flagfall.result LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN trips.is_suspended(trip.rider_id)
            THEN flagfall.refuse('rider_suspended', 'An operator has suspended the rider.')
        WHEN trip.merchant_id IS NOT NULL AND trips.is_suspended(trip.merchant_id)
            THEN flagfall.refuse('merchant_suspended', 'An operator has suspended the merchant.') END
$$;
