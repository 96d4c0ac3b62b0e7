-- Records what an operator asks for, before it is done. Returns the entry's id.
-- It does not wait for the disk: whatever the request then commits takes this there with it.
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
