-- Keeps a success under the command's key, in the transaction that made it. Returns the result.
CREATE OR REPLACE FUNCTION trips.key_store(command jsonb, result flagfall.result)
RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    IF command ? 'idempotency' THEN
        INSERT INTO trips.idempotency_keys VALUES (
            trips.key_owner(command), command #>> '{idempotency,key}',
            command #>> '{idempotency,fingerprint}', result.outcome, result.body);
    END IF;
    RETURN result;
END
$$;
