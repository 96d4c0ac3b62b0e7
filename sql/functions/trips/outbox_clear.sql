-- Removes the rows that geo-svc has taken in.
CREATE OR REPLACE FUNCTION trips.outbox_clear(claim jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    PERFORM flagfall.commit_lazily();
    DELETE FROM trips.outbox
    WHERE can_wait IN (false, true) AND id = ANY (ARRAY(SELECT jsonb_array_elements(claim -> 'ids')::bigint));
    RETURN flagfall.answer('ok');
END
$$;
