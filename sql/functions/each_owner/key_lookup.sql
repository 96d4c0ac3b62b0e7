-- The first answer to the command's idempotency key, or a NULL outcome if there has been none.
-- Holds the key to the end of the transaction, so a twin that arrives meanwhile waits its turn.
CREATE OR REPLACE FUNCTION OWNER.key_lookup(command jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
DECLARE
    who   text := flagfall.key_owner(command);
    given text := command #>> '{idempotency,key}';
    first OWNER.idempotency_keys;
BEGIN
    IF given IS NULL THEN
        RETURN NULL;
    END IF;
    PERFORM pg_advisory_xact_lock(hashtext(who), hashtext(given));
    SELECT * INTO first FROM OWNER.idempotency_keys WHERE caller = who AND key = given;
    IF first.fingerprint <> command #>> '{idempotency,fingerprint}' THEN
        RETURN flagfall.answer('idempotency_mismatch');
    END IF;
    RETURN flagfall.answer(first.outcome, first.body::jsonb);
END
$$;
