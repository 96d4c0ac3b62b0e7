-- Whose idempotency keys a command's is among.
CREATE OR REPLACE FUNCTION flagfall.key_owner(command jsonb) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT (command #>> '{caller,role}') || ' ' || (command #>> '{caller,id}')
$$;
