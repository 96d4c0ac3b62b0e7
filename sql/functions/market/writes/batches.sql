-- The idempotency keys of batches of orders and bids. A batch comes from common/io/postgres/batch.c, with a list for
-- each member of its requests, and is answered with a list of outcomes and a list of bodies. Only riders send these
-- requests, so each key's owner is `rider` and the caller's id, as flagfall.key_owner would give it.

-- For each request of a batch, the outcome and the body that its idempotency key was first answered with, or NULLs. The
-- sale or auction must be locked, since that lock is what makes a retry wait for its original. No key is in a batch
-- twice.
CREATE OR REPLACE FUNCTION market.batch_keys_lookup(batch jsonb, OUT outcomes text[], OUT bodies text[])
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT batch ? 'keys' THEN
        outcomes := array_fill(NULL::text, ARRAY[jsonb_array_length(batch -> 'callers')]);
        bodies := outcomes;
        RETURN;
    END IF;
    SELECT array_agg(CASE WHEN stored.fingerprint <> given.fingerprint THEN 'idempotency_mismatch'
                          ELSE stored.outcome END),
           array_agg(CASE WHEN stored.fingerprint = given.fingerprint THEN stored.body END)
    INTO outcomes, bodies
    FROM ROWS FROM (jsonb_array_elements_text(batch -> 'callers'), jsonb_array_elements_text(batch -> 'keys'),
                    jsonb_array_elements_text(batch -> 'fingerprints')) AS given (caller, key, fingerprint)
    LEFT JOIN LATERAL (SELECT * FROM market.idempotency_keys AS known
                       WHERE known.caller = 'rider ' || given.caller AND known.key = given.key OFFSET 0)
         AS stored ON true;
END
$$;

-- Builds a batch's answer, and stores each new success under its idempotency key. `new_bodies` has, in order, a body
-- for each success that is not a replay. Keys are inserted in sorted order, so that batches for different items cannot
-- deadlock.
CREATE OR REPLACE FUNCTION market.batch_finish(batch jsonb, outcomes text[], bodies text[], new_bodies text[], notes jsonb)
RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    is_new boolean[] := array_fill(false, ARRAY[cardinality(outcomes)]);
    used   integer := 0;
BEGIN
    FOR place IN 1 .. cardinality(outcomes) LOOP
        CONTINUE WHEN outcomes[place] NOT IN ('created', 'accepted') OR bodies[place] IS NOT NULL;
        used := used + 1;
        bodies[place] := new_bodies[used];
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
