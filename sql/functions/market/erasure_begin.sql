-- {person_id, pseudonym}: the same for every try, until one finishes.
CREATE OR REPLACE FUNCTION market.erasure_begin(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    person   text := command ->> 'person_id';
    obstacle text := market.erasure_obstacle(person, command -> 'write_off' = 'true');
    erasure  market.erasures;
BEGIN
    IF person = command #>> '{caller,id}' THEN
        RETURN flagfall.refuse('forbidden', 'Operators cannot erase themselves.');
    ELSIF obstacle IS NOT NULL THEN
        RETURN flagfall.refuse('person_busy', obstacle);
    END IF;
    INSERT INTO market.erasures VALUES (person)
    ON CONFLICT (person_id) DO UPDATE SET person_id = person RETURNING * INTO erasure;
    RETURN flagfall.answer('ok', to_jsonb(erasure));
END
$$;
