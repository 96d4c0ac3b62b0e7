-- Adds the reply to an entry that has none.
CREATE OR REPLACE FUNCTION flagfall.audit_end(reply jsonb)
RETURNS flagfall.result LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    UPDATE trips.audit SET status = (reply -> 'status')::integer, code = reply ->> 'code'
    WHERE id = (reply -> 'id')::bigint AND status IS NULL;
    PERFORM flagfall.commit_lazily();
    RETURN flagfall.answer('ok');
END
$$;
