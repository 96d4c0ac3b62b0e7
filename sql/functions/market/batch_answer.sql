-- Answers a batch. `made` has a body for each success that has none yet, and those are kept under
-- their keys. Keys go in in one order, so that batches of different items cannot deadlock.
CREATE OR REPLACE FUNCTION market.batch_answer(batch jsonb, outcomes text[], bodies text[], made text[], notes jsonb)
RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    is_new boolean[] := array_fill(false, ARRAY[cardinality(outcomes)]);
    used   integer := 0;
BEGIN
    FOR place IN 1 .. cardinality(outcomes) LOOP
        CONTINUE WHEN outcomes[place] NOT IN ('created', 'accepted') OR bodies[place] IS NOT NULL;
        used := used + 1;
        bodies[place] := made[used];
        is_new[place] := true;
    END LOOP;
    IF batch ? 'keys' AND used > 0 THEN
        INSERT INTO market.idempotency_keys (caller, key, fingerprint, outcome, body)
        SELECT 'rider ' || caller COLLATE "C", key COLLATE "C", fingerprint, outcome, body
        FROM ROWS FROM (jsonb_array_elements_text(batch -> 'callers'), jsonb_array_elements_text(batch -> 'keys'),
                        jsonb_array_elements_text(batch -> 'fingerprints'), unnest(outcomes), unnest(bodies),
                        unnest(is_new)) AS given (caller, key, fingerprint, outcome, body, is_kept)
        WHERE is_kept AND key IS NOT NULL ORDER BY 1, 2;
    END IF;
    RETURN flagfall.answer('ok', jsonb_build_array(outcomes, bodies), notes);
END
$$;
