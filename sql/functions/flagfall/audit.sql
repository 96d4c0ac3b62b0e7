-- The audit trail of operators' changes, which every daemon writes through these two functions and cannot change
-- otherwise.

-- Records what an operator asks for, before it is done, and returns the entry's id. It does not wait for the disk,
-- because whatever the request then commits flushes this too.
CREATE OR REPLACE FUNCTION flagfall.audit_begin(entry jsonb)
RETURNS flagfall.result LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    made bigint;
BEGIN
    INSERT INTO trips.audit (operator_id, method, path, body, person_id, request_id)
    SELECT operator_id, method, path, body, person_id, request_id FROM jsonb_populate_record(NULL::trips.audit, entry)
    RETURNING id INTO made;
    PERFORM flagfall.commit_lazily();
    RETURN flagfall.answer('ok', to_jsonb(made));
END
$$;

-- Adds the reply's status to an entry that has none yet.
CREATE OR REPLACE FUNCTION flagfall.audit_end(reply jsonb)
RETURNS flagfall.result LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    UPDATE trips.audit SET status = (reply -> 'status')::integer, code = reply ->> 'code'
    WHERE id = (reply -> 'id')::bigint AND status IS NULL;
    PERFORM flagfall.commit_lazily();
    RETURN flagfall.answer('ok');
END
$$;
