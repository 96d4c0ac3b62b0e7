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
