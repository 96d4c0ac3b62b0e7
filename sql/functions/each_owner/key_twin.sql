-- The body of the answer to the same request under another key within the last two seconds, as from a second
-- tap, or NULL. Holds the request to the end of the transaction, so a twin that arrives meanwhile waits its turn.
CREATE OR REPLACE FUNCTION OWNER.key_twin(command jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    who   text := flagfall.key_owner(command);
    given text := command #>> '{idempotency,fingerprint}';
BEGIN
    IF given IS NULL THEN
        RETURN NULL;
    END IF;
    PERFORM pg_advisory_xact_lock(hashtextextended(who || given, 0));
    RETURN (SELECT body FROM OWNER.idempotency_keys
            WHERE caller = who AND fingerprint = given AND created_at > now() - interval '2 s'
            ORDER BY created_at DESC LIMIT 1);
END
$$;
