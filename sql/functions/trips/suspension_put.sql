-- Suspends a person, in every role. Their offers are withdrawn and their searches ended; a trip that has a driver
-- is the operator's to end or reassign. `has_reported` is geo-svc's word on whether it knows them, if it could be asked.
CREATE OR REPLACE FUNCTION trips.suspension_put(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    person     text := command ->> 'person_id';
    suspension trips.suspensions;
    driver     trips.drivers;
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

    PERFORM trips.bookings_hurry(person);
    driver := trips.driver_lock(person, false);
    UPDATE trips.suspensions SET was_driving = true WHERE person_id = person AND driver.stops <> '[]';
    PERFORM trips.offers_lock(NULL, person);
    notes := trips.offers_close(NULL, person, NULL, 'driver_unavailable');
    INSERT INTO trips.outbox (driver_id) VALUES (person);
    RETURN flagfall.answer('ok', trips.suspension_json(suspension), notes);
END
$$;
