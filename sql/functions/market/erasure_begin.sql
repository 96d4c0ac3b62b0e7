-- {person_id, pseudonym}: the same for every try, until one finishes. `waits_for` tells trip-svc whether to look
-- for `debts`, and which `vouchers` must have been used.
CREATE OR REPLACE FUNCTION market.erasure_begin(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    person   text := command ->> 'person_id';
    waits    boolean := market.erasure_waits_for_money(command);
    obstacle text := market.erasure_obstacle(person, waits);
    erasure  market.erasures;
BEGIN
    IF person = command #>> '{caller,id}' THEN
        RETURN flagfall.refuse('forbidden', 'Operators cannot erase themselves.');
    ELSIF command @> '{"write_off": true, "leave_unsettled": true}' THEN
        RETURN flagfall.fault('leave_unsettled', 'cannot go with write_off');
    ELSIF obstacle IS NOT NULL THEN
        RETURN flagfall.refuse('person_busy', obstacle);
    END IF;
    INSERT INTO market.erasures VALUES (person)
    ON CONFLICT (person_id) DO UPDATE SET person_id = person RETURNING * INTO erasure;
    RETURN flagfall.answer('ok', to_jsonb(erasure) || jsonb_build_object('waits_for', jsonb_build_object(
        'debts', NOT command @> '{"leave_unsettled": true}',
        'vouchers', ARRAY(SELECT code FROM market.passes_paid_for(person) WHERE waits AND expires_at IS NOT NULL))));
END
$$;
