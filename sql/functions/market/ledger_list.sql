-- A page of the ledger, newest first.
CREATE OR REPLACE FUNCTION market.ledger_list(command jsonb)
RETURNS flagfall.result LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    RETURN flagfall.page(command, 'entries', ARRAY(
        SELECT to_jsonb(entry) || jsonb_build_object('id', id::text, 'at', flagfall.rfc3339(at))
        FROM market.ledger AS entry
        WHERE (NOT command ? 'after' OR id < (command ->> 'after')::bigint)
          AND (NOT command ? 'payment_id' OR payment_id = flagfall.as_id(command ->> 'payment_id'))
        ORDER BY id DESC LIMIT (command -> 'limit')::integer + 1), 'id');
END
$$;
