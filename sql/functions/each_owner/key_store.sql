-- Keeps a success under the command's key, in the transaction that made it. Returns the result.
CREATE OR REPLACE FUNCTION OWNER.key_store(command jsonb, result flagfall.result)
RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    IF NOT command ? 'idempotency' THEN
        RETURN result;
    END IF;
    INSERT INTO OWNER.idempotency_keys VALUES (
        flagfall.key_owner(command), command #>> '{idempotency,key}',
        command #>> '{idempotency,fingerprint}', result.outcome, result.body) ON CONFLICT DO NOTHING;
    -- A batch locks no keys, and so may have taken this one. A retry will be told so.
    IF NOT FOUND THEN
        RAISE serialization_failure;
    END IF;
    RETURN result;
END
$$;
