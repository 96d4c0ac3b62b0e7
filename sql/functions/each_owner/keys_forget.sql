-- Forgets some of the idempotency keys that have had their day. Returns whether there may be more.
CREATE OR REPLACE FUNCTION OWNER.keys_forget() RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    forgotten integer;
BEGIN
    DELETE FROM OWNER.idempotency_keys WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM OWNER.idempotency_keys WHERE created_at < now() - interval '25 hours'
        ORDER BY created_at LIMIT 500 FOR UPDATE SKIP LOCKED));
    GET DIAGNOSTICS forgotten = ROW_COUNT;
    RETURN forgotten = 500;
END
$$;
