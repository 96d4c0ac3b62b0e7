-- What a batch's keys have been answered before: for each entry the outcome and the body, or NULLs.
-- Twins wait on the same sale or auction, so its lock must be held. No key is in a batch twice.
CREATE OR REPLACE FUNCTION market.batch_replays(batch jsonb, OUT outcomes text[], OUT bodies text[])
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT batch ? 'keys' THEN
        outcomes := array_fill(NULL::text, ARRAY[jsonb_array_length(batch -> 'callers')]);
        bodies := outcomes;
        RETURN;
    END IF;
    SELECT array_agg(CASE WHEN first.fingerprint <> given.fingerprint THEN 'idempotency_mismatch' ELSE first.outcome END),
           array_agg(CASE WHEN first.fingerprint = given.fingerprint THEN first.body END)
    INTO outcomes, bodies
    FROM ROWS FROM (jsonb_array_elements_text(batch -> 'callers'), jsonb_array_elements_text(batch -> 'keys'),
                    jsonb_array_elements_text(batch -> 'fingerprints')) AS given (caller, key, fingerprint)
    LEFT JOIN LATERAL (SELECT * FROM market.idempotency_keys AS known
                       WHERE known.caller = 'rider ' || given.caller AND known.key = given.key OFFSET 0) AS first ON true;
END
$$;
