-- Removes the rows that trip-svc has taken in.
CREATE OR REPLACE FUNCTION market.outbox_clear(claim jsonb) RETURNS flagfall.result LANGUAGE plpgsql AS $$
BEGIN
    PERFORM flagfall.commit_lazily();
    DELETE FROM market.outbox WHERE id = ANY (ARRAY(SELECT jsonb_array_elements(claim -> 'ids')::bigint));
    RETURN flagfall.answer('ok');
END
$$;
