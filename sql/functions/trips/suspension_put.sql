-- Suspends a person, in every role. Their offers are withdrawn; a trip in hand is the operator's
-- to end or reassign.
CREATE OR REPLACE FUNCTION trips.suspension_put(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    person     text := command ->> 'person_id';
    suspension trips.suspensions;
    notes      jsonb;
BEGIN
    IF person = command #>> '{caller,id}' THEN
        RETURN flagfall.refuse('forbidden', 'Operators cannot suspend themselves.');
    END IF;
    INSERT INTO trips.suspensions (person_id, reason, suspended_by)
    VALUES (person, command ->> 'reason', command #>> '{caller,id}')
    ON CONFLICT (person_id) DO UPDATE SET reason = excluded.reason RETURNING * INTO suspension;

    PERFORM trips.driver_lock(person, false);
    PERFORM trips.offers_lock(NULL, person);
    notes := trips.offers_close(NULL, person, NULL, 'driver_unavailable');
    INSERT INTO trips.outbox (driver_id) VALUES (person);
    RETURN flagfall.answer('ok', trips.suspension_json(suspension), notes);
END
$$;
